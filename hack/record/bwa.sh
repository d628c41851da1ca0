# shellcheck shell=bash
# BWA and samtools on a synthetic genome and simulated reads: index, align, sort, merge and measure depth.

record_bwa() {
	need bwa "apt-get install bwa"
	need samtools "apt-get install samtools"
	local shape number=0
	# Thousands of bases in the genome, samples, and read pairs in a typical sample.
	for shape in "1000 5 4000" "3000 6 8000" "500 8 3000" "2000 6 12000" "4000 5 6000" "1500 8 7000" "2500 6 15000" "800 7 10000"; do
		start_run $((++number))
		# shellcheck disable=SC2086
		make_reads $shape
		align
	done
}

# make_reads KILOBASES SAMPLES PAIRS gives samples from a quarter to twice the typical size.
make_reads() {
	local kilobases=$1 samples=$2 pairs=$3 i
	mkdir reads index
	awk -v lines=$((kilobases * 10)) 'BEGIN {
		srand(lines); print ">synthetic"
		while (lines--) { line = ""; for (i = 0; i < 100; i++) line = line substr("ACGT", int(4 * rand()) + 1, 1); print line }
	}' >genome.fa
	RANDOM=$pairs
	for ((i = 1; i <= samples; i++)); do
		wgsim -S $i -N $((pairs * (25 + RANDOM % 176) / 100)) -1 100 -2 100 genome.fa "reads/$i.1.fq" "reads/$i.2.fq" &>/dev/null
	done
}

align() {
	local file i sorted=()
	step bwa_index "" --in genome.fa --out index -- bwa index -p index/genome genome.fa
	for file in reads/*.1.fq; do
		i=$(basename "$file" .1.fq)
		step bwa_mem "$i" --parent bwa_index --in index --in "$file" --in "reads/$i.2.fq" --out "$i.sam" -- \
			bwa mem -o "$i.sam" index/genome "$file" "reads/$i.2.fq"
		step samtools_sort "$i" --parent "bwa_mem-$i" --in "$i.sam" --out "$i.bam" -- samtools sort -o "$i.bam" "$i.sam"
		step samtools_stats "$i" --parent "samtools_sort-$i" --in "$i.bam" --out "$i.stats" -- samtools stats "$i.bam" >"$i.stats"
		sorted+=(--parent "samtools_sort-$i" --in "$i.bam")
	done
	step samtools_merge "" "${sorted[@]}" --out all.bam -- samtools merge -o all.bam [0-9]*.bam
	step samtools_index "" --parent samtools_merge --in all.bam --out all.bam.bai -- samtools index all.bam
	step samtools_depth "" --parent samtools_index --in all.bam --out depth.txt -- samtools depth -o depth.txt all.bam
}
