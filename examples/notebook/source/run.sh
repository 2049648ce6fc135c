PYDEVD_DISABLE_FILE_VALIDATION=1 python3 -m nbconvert --log-level=ERROR --to notebook --execute analysis.ipynb --output-dir out
