"""Predict β-turns and their types from protein sequence. These names, and `turnkit.testing`, are the public API."""

from turnkit.api import predict
from turnkit.catalog import catalog as _catalog
from turnkit.chains import (
    AMINO_ACIDS,
    QUESTIONS,
    STATES,
    TURN_LENGTH,
    TYPES,
    UNKNOWN,
    WINDOW_ANSWERS,
    WINDOW_CLASSES,
    Chain,
    Labels,
    Question,
    runs,
)
from turnkit.components.base import Options, State
from turnkit.components.classifiers import Classifier, RowClassifier, TypeHead
from turnkit.components.file_records import Record
from turnkit.components.file_source import FileSource
from turnkit.components.input_files import InputFiles, mismatch
from turnkit.components.postprocessors import Postprocessor
from turnkit.components.sources import Columns, FeatureSource, feature
from turnkit.components.specs import ClassifierSpec
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.fasta import read_fasta
from turnkit.data.loading import build_dataset, load_dataset
from turnkit.data.splits import hold_out, with_families
from turnkit.digests import digest
from turnkit.errors import InputError, PluginError, RecipeError, TurnkitError, require, unknown_name
from turnkit.evaluation.compare import compare
from turnkit.evaluation.comparison import Comparison
from turnkit.evaluation.evaluate import evaluate
from turnkit.evaluation.measures import best_threshold, confusion, mcc
from turnkit.evaluation.tuning import train, tune
from turnkit.files import read_text, stem, suffix
from turnkit.hookspecs import hookimpl
from turnkit.pipeline.export import features
from turnkit.pipeline.model import Model
from turnkit.prediction import Prediction, Turn
from turnkit.progress_bars import progress
from turnkit.recipes.loading import load_recipe
from turnkit.recipes.schema import Recipe
from turnkit.samples import Sample, Scores, Task, stack_rows
from turnkit.storage.model_card import Accuracy
from turnkit.storage.model_file import load_model
from turnkit.structure.assign import assign, read_structure
from turnkit.tables import split_table
from turnkit.tracks import STRUCTURE_COLUMNS, Track, cluster_columns, structure_values, windowed
from turnkit.writers.formats import write

register = _catalog.register

__all__ = [
    "AMINO_ACIDS",
    "QUESTIONS",
    "STATES",
    "STRUCTURE_COLUMNS",
    "TURN_LENGTH",
    "TYPES",
    "UNKNOWN",
    "WINDOW_ANSWERS",
    "WINDOW_CLASSES",
    "Accuracy",
    "Chain",
    "Classifier",
    "ClassifierSpec",
    "Columns",
    "Comparison",
    "Context",
    "Dataset",
    "FeatureSource",
    "FileSource",
    "InputError",
    "InputFiles",
    "Labels",
    "Model",
    "Options",
    "PluginError",
    "Postprocessor",
    "Prediction",
    "Question",
    "Recipe",
    "RecipeError",
    "Record",
    "RowClassifier",
    "Sample",
    "Scores",
    "State",
    "Task",
    "Track",
    "Turn",
    "TurnkitError",
    "TypeHead",
    "assign",
    "best_threshold",
    "build_dataset",
    "cluster_columns",
    "compare",
    "confusion",
    "digest",
    "evaluate",
    "feature",
    "features",
    "hold_out",
    "hookimpl",
    "load_dataset",
    "load_model",
    "load_recipe",
    "mcc",
    "mismatch",
    "predict",
    "progress",
    "read_fasta",
    "read_structure",
    "read_text",
    "register",
    "require",
    "runs",
    "split_table",
    "stack_rows",
    "stem",
    "structure_values",
    "suffix",
    "train",
    "tune",
    "unknown_name",
    "windowed",
    "with_families",
    "write",
]
