"""The data of the MDI paper's yeast example, downloaded once from pinned commits."""

from pathlib import Path

import pooch

from bioclust.messages import InputError, logger

_HOST = "https://raw.githubusercontent.com"
_YEAST = (
    "stcolema/ConsensusClusteringForBayesianMixtureModels/fe5fcc21c969c77939b0c6db4683302e70de0b98/"
    "Data/Yeast/Original_data"
)
_GO = "sba1/ontologizer/82cee39d5ebccd8abd16858f07b2b8495b2dbd88/ontologizer.tests/data"

#: Each file's place in the cache, its place on the host, and its SHA-256.
_FILES = {
    "yeast551/expression.csv": (
        f"{_YEAST}/marina_ppi_harbison.csv",
        "78a3d00505d00f7c2db28ba7f489896b654375fc3c409fcf0e4734aa0d9b54a3",
    ),
    "yeast551/chip.csv": (
        f"{_YEAST}/harbison_ppi_marina_multinomial.csv",
        "4199f999bf358d542e1913698180d88470bef36aa95bff3f7ae3b2cc79fc1f25",
    ),
    "yeast551/ppi.csv": (
        f"{_YEAST}/ppi_marina_harbisonreduced2.csv",
        "47223454f718e625af9b911b223f1dc046f31c66847c1b933b22a9943a36dfa7",
    ),
    "go2012/gene_ontology.1_2.obo.gz": (
        f"{_GO}/gene_ontology.1_2.obo.gz",
        "6f38dc71e8b70d2ea5d57a038a7d79a3f5659edda41a4f5e71d68fc335086308",
    ),
    "go2012/gene_association.sgd.gz": (
        f"{_GO}/gene_association.sgd.gz",
        "26f28dbf7cd75f3921dde58ce9be299132c28bd632f2d5e6ada633cb9648e59a",
    ),
}


def _fetch(name: str, folder: str | Path | None) -> Path:
    source, sha256 = _FILES[name]
    url = f"{_HOST}/{source}"
    path = Path(pooch.os_cache("bioclust") if folder is None else folder, name).expanduser()
    if not path.exists():
        logger.info("Downloading %s to %s", url, path)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent)
    except (OSError, ValueError) as error:  # a failed request or write; a wrong checksum
        raise InputError(f"Could not download {url} ({error}). Try again, or save it as {path}.") from None
    return path


def fetch_yeast551(folder: str | Path | None = None) -> list[Path]:
    """Download the three yeast datasets of Kirk et al. 2012, section 4.3 (551 genes, 4 MB).

    They are cell-cycle expression (Granovskaia et al. 2010), transcription factor binding (Harbison et al.
    2004) and protein interactions (BioGRID), as kept by Coleman, Kirk and Wallace 2022.

    Parameters
    ----------
    folder
        Where to keep the files, under ``yeast551/``; left out, the user's cache. A file that is already there
        with the right checksum is not downloaded again.

    Returns
    -------
    The paths of ``expression.csv``, ``chip.csv`` and ``ppi.csv``, for `bioclust.io.read_datasets`.
    """
    return [_fetch(name, folder) for name in _FILES if name.startswith("yeast551/")]


def fetch_go2012(folder: str | Path | None = None) -> list[Path]:
    """Download the Gene Ontology of 2012-01-04 and SGD's yeast annotations of 2011-12-24 (4 MB).

    Parameters
    ----------
    folder
        As for `fetch_yeast551`; the files go under ``go2012/``.

    Returns
    -------
    The paths of the OBO and GAF files, for `bioclust.io.read_go`.
    """
    return [_fetch(name, folder) for name in _FILES if name.startswith("go2012/")]
