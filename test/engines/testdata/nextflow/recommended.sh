test -e ../snug.config || snug recommend trace.txt -o nextflow >../snug.config
cat ../snug.config
sh -e run.sh -c ../snug.config
