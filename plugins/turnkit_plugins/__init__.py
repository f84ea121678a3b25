"""turnkit's built-in components. They arrive through the same hooks as any other package's."""

import turnkit
from turnkit_plugins.classifiers.propensity import Propensity
from turnkit_plugins.classifiers.scikit_learn import ScikitLearn
from turnkit_plugins.classifiers.selection import Select
from turnkit_plugins.classifiers.svm import Svm
from turnkit_plugins.classifiers.type_heads import Multinomial, OneVsRest
from turnkit_plugins.esm.sources import Esm, EsmProfile
from turnkit_plugins.fs_klr.classifier import FsKlr
from turnkit_plugins.network.classifier import Network
from turnkit_plugins.postprocessors.calibrate import Calibrate
from turnkit_plugins.postprocessors.decode import Decode
from turnkit_plugins.postprocessors.flips import FlipDebt, FlipKlr
from turnkit_plugins.postprocessors.mask_types import MaskTypes
from turnkit_plugins.postprocessors.threshold import Threshold
from turnkit_plugins.postprocessors.whole_turns import WholeTurns
from turnkit_plugins.profiles.source import Pssm
from turnkit_plugins.secondary.dihedrals import DihedralClusters
from turnkit_plugins.secondary.disspred import DissPred
from turnkit_plugins.secondary.patterns import StructurePatterns
from turnkit_plugins.secondary.predicted import PredictedAngles, SecondaryStructure
from turnkit_plugins.sources.columns import ChooseColumns
from turnkit_plugins.sources.residues import Blosum62, OneHot
from turnkit_plugins.sources.scalers import Scale, Standardise
from turnkit_plugins.sources.table import Table


@turnkit.hookimpl
def turnkit_feature_sources() -> list[type[turnkit.FeatureSource]]:
    return [
        Blosum62,
        ChooseColumns,
        DihedralClusters,
        DissPred,
        Esm,
        EsmProfile,
        OneHot,
        PredictedAngles,
        Pssm,
        Scale,
        SecondaryStructure,
        Standardise,
        StructurePatterns,
        Table,
    ]


@turnkit.hookimpl
def turnkit_classifiers() -> list[type[turnkit.Classifier]]:
    return [FsKlr, Multinomial, Network, OneVsRest, Propensity, ScikitLearn, Select, Svm]


@turnkit.hookimpl
def turnkit_postprocessors() -> list[type[turnkit.Postprocessor]]:
    return [Calibrate, Decode, FlipDebt, FlipKlr, MaskTypes, Threshold, WholeTurns]
