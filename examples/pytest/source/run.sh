# One test fails on purpose, so that the report holds addresses and a temporary folder.
python3 -m pytest -p no:cacheprovider --junitxml=out/junit.xml >out/console.txt || [ $? = 1 ]
