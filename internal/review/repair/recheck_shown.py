"""A Matplotlib backend that saves each figure which a script would have shown. It stays valid in Python 2 and Matplotlib 1."""
import itertools
import os
import sys

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends import backend_agg

FigureCanvas = backend_agg.FigureCanvasAgg
FigureManager = backend_agg.FigureManagerBase
NUMBERS = itertools.count(1)

# Before 3.0, Matplotlib asks a backend for these by name.
for _name in ("new_figure_manager", "new_figure_manager_given_figure"):
    if hasattr(backend_agg, _name):
        globals()[_name] = getattr(backend_agg, _name)


def show(*args, **options):
    # type: (*object, **object) -> None
    """Saves the open figures, and closes them as a person would have before the script went on."""
    if options.get("block") is False:
        return
    folder = os.environ["RECHECK_SHOWN"]
    script = os.path.splitext(os.path.basename(sys.argv[0]))[0]
    if not os.path.isdir(folder):
        os.makedirs(folder)
    for manager in sorted(Gcf.get_all_fig_managers(), key=lambda open_one: open_one.num):
        manager.canvas.figure.savefig(os.path.join(folder, "%s-%d.png" % (script, next(NUMBERS))))
    Gcf.destroy_all()
