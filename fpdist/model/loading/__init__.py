"""Reading a model from a result folder, or from one that MLlib saved.

Kernels trust their item numbers and counts, so every stored value is checked on its way in.
"""

from fpdist.engine.folder import Folder
from fpdist.model.loading.mllib import read_mllib_model
from fpdist.model.loading.ours import read_our_model
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.store.manifest import current


def read_model(folder: Folder) -> Model:
    folder = current(folder)
    manifest = Manifest.read(folder)
    return read_our_model(folder, manifest) if manifest else read_mllib_model(folder)
