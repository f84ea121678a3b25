"""The ESM-2 protein language models as feature sources."""
