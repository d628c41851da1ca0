cd /data
for part in $(seq 0 7); do sh pipeline/sort.sh "$part" "$RECORDS"; done
cat ./*.sorted | md5sum | cut -c-32 >digest
