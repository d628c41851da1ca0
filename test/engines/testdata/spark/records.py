import hashlib
import os
import pathlib
import subprocess

from pyspark import SparkContext

records = os.environ["RECORDS"]


def sort(part):
    subprocess.run(["sh", "pipeline/sort.sh", str(part), records], cwd="/data", check=True)
    return f"/data/{part}.sorted"


with SparkContext(appName="records") as spark:
    digest = hashlib.md5()
    for name in spark.parallelize(range(8), 8).map(sort).collect():
        digest.update(pathlib.Path(name).read_bytes())
pathlib.Path("/data/digest").write_text(digest.hexdigest() + "\n")
