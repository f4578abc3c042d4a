# The public API. `lazy_loader` reads this file to import each name on first use.
from . import cartilage as cartilage
from . import stage as stage
from . import zygote as zygote
from .correct.session import correcting as correcting
from .errors import MorulaError as MorulaError
from .evaluate.command import evaluate_results as evaluate_results
from .experiment.analyse import analyse_embryos as analyse_embryos
from .experiment.many import run_many as run_many
from .experiment.match import match_stained as match_stained
from .experiment.report import write_report as write_report
from .export.command import export_results as export_results
from .images import open_movie as open_movie
from .pipeline.commands import measure_nuclei as measure_nuclei
from .pipeline.commands import segment_movie as segment_movie
from .pipeline.commands import track_nuclei as track_nuclei
from .pipeline.embryos import read_intensities as read_intensities
from .pipeline.run import run as run
from .pipeline.summary import Summary as Summary
from .results import open_results as open_results
from .selftest.demo import demo as demo
from .selftest.doctor import check_installation as check_installation
from .train.command import train_model as train_model

__version__: str
