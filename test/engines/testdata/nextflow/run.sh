bash /opt/bin/nextflow run main.nf -ansi-log false --records "$RECORDS" "$@"
rm -r work
