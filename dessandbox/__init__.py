"""Dynamic ensemble selection that shows which classifiers it picks, and why."""

from dessandbox.data.catalog import load_dataset
from dessandbox.data.dataset import DataError, Dataset
from dessandbox.data.splitting import Split, split

__version__ = "0.1.0"
