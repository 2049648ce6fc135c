"""Shows recheck's trace each module that the repository's own code fails to import.

Python lists a folder once and then searches its memory, so a failed import makes no call that a trace could see.
This file is first on the search path of a traced run. It stays valid in Python 2, where it only passes on.
"""
import os
import sys

MARK = "@MARK@"
# Code that supports Python 2 as well tries these first.
PYTHON_2 = ("cPickle", "cStringIO", "StringIO", "urllib2", "urlparse", "ConfigParser", "Queue", "Tkinter", "__builtin__")


class MissedImports(object):
    """The last finder, which is asked only for what no other has found."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        # type: (str, object, object) -> None
        frame = sys._getframe(1)
        while frame is not None and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if path is None and frame is not None and name not in PYTHON_2 and is_own(frame.f_code.co_filename):
            os.path.exists(MARK + name)


def is_own(source):
    # type: (str) -> bool
    """Whether a file of code is neither Python's nor a package's."""
    libraries = (os.path.dirname(os.__file__), os.path.dirname(__file__), "<frozen")
    return not source.startswith(libraries) and "-packages" not in source


def pass_on():
    # type: () -> None
    """Runs the sitecustomize that this one stands before, if there is one."""
    here, ours = os.path.dirname(__file__), sys.modules.pop(__name__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours


pass_on()
if sys is not None and sys.version_info[0] >= 3:
    sys.meta_path.append(MissedImports)
