"use strict";

const byId = (id) => document.getElementById(id);
const EXAMPLE = ">ubiquitin\nMQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG\n";
const POLL_MS = 400;

function showProblem(error) {
  byId("problem").textContent = error ? error.message : "";
  byId("problem").hidden = !error;
  if (error) byId("progress").hidden = true;
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server does not answer. A job's link works again once it is back.");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Error(typeof body.detail === "string" ? body.detail : `The server answered ${response.status}.`);
}

async function submit() {
  const file = byId("file").files[0];
  const text = byId("sequences").value;
  if (file && text.trim()) throw new Error("Paste sequences or choose a file, but not both.");
  const body = file || new Blob([text]);
  const limit = Number(byId("form").dataset.uploadBytes);
  if (body.size > limit) throw new Error(`the upload is over the limit of ${limit.toLocaleString("en")} bytes.`);
  const query = new URLSearchParams({
    model: byId("model").value,
    name: file ? file.name : "pasted",
    protein: byId("protein").checked,
  });
  const job = await (await request(`/api/jobs?${query}`, { method: "POST", body })).json();
  location.assign(job.link);
}

async function showPlots(job, start) {
  const structure = byId("structure").checked;
  for (const link of document.querySelectorAll("[data-format]")) {
    link.href = `/api/jobs/${job.id}/result?${new URLSearchParams({ format: link.dataset.format, structure })}`;
  }
  byId("more").hidden = true;
  const response = await request(`${job.link}/plots?${new URLSearchParams({ start, structure })}`);
  const markup = await response.text(); // The server has escaped every id in it.
  if (start === 0) byId("plots").replaceChildren();
  byId("plots").insertAdjacentHTML("beforeend", markup);
  const next = Number(response.headers.get("Next-Start"));
  byId("more").hidden = next >= job.chains;
  byId("more").textContent = `Show more (${next} of ${job.chains} chains so far)`;
  byId("more").onclick = () => showPlots(job, next).catch(showProblem);
}

async function follow(id) {
  byId("form").hidden = true;
  for (;;) {
    const job = await (await request(`/api/jobs/${id}`)).json();
    byId("job").hidden = false;
    byId("caption").textContent = job.caption;
    byId("expires").textContent = new Date(job.expires).toLocaleString("en", { dateStyle: "long", timeStyle: "short" });
    if (job.state === "failed") throw new Error(job.error);
    byId("progress").hidden = job.state === "done";
    if (job.state === "done") {
      byId("results").hidden = false;
      byId("structure").onchange = () => showPlots(job, 0).catch(showProblem);
      return showPlots(job, 0);
    }
    byId("bar").value = job.residues_done / job.residues;
    byId("state").textContent =
      job.state === "queued" ? "Waiting in the queue" : `${job.residues_done} of ${job.residues} residues`;
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  showProblem(null);
  byId("predict").disabled = true;
  submit().catch(showProblem).finally(() => (byId("predict").disabled = false));
});
byId("example").addEventListener("click", () => {
  byId("sequences").value = EXAMPLE;
  byId("file").value = "";
});

const match = location.pathname.match(/^\/jobs\/([^/]+)$/);
if (match) follow(match[1]).catch(showProblem);
