apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: bwa
spec:
  application: bwa
  parameters:
    kilobases: "100"              # the length of each chromosome
  workspace: {size: 1Gi}
  templates:
  - name: reference
    container:
      image: snug-bwa:dev
      command:
      - sh
      - -ec
      - |
        cd "$SNUG_OUT"
        awk -v lines="${SNUG_PARAM_KILOBASES}0" 'BEGIN {
          srand(1)
          for (chromosome = 1; chromosome <= 2; chromosome++) {
            print ">chr" chromosome
            for (i = 1; i <= 100 * lines; i++) printf "%s%s", substr("ACGT", int(4 * rand()) + 1, 1), i % 100 ? "" : "\n"
          }
        }' > genome.fa
        bwa index genome.fa
  - name: reads                   # with real data, link or download each sample's files here
    container:
      image: snug-bwa:dev
      command:
      - sh
      - -ec
      - |
        wgsim -S "$SNUG_ITEM_SEED" -N "$SNUG_ITEM_READ_PAIRS" -1 100 -2 100 \
          "$SNUG_IN/reference/genome.fa" "$SNUG_OUT/1.fq" "$SNUG_OUT/2.fq" > /dev/null
  - name: align
    container:
      image: snug-bwa:dev
      command:
      - sh
      - -ec
      - |
        set -o pipefail
        cd "$SNUG_IN/reads/$SNUG_ITEM"
        bwa mem "$SNUG_IN/reference/genome.fa" 1.fq 2.fq | samtools sort -o "$SNUG_OUT/reads.bam"
        samtools index "$SNUG_OUT/reads.bam"
  - name: coverage
    container:
      image: snug-bwa:dev
      command: [sh, -ec, 'samtools coverage -H -r "$SNUG_ACROSS" -o "$SNUG_OUT/coverage.tsv" "$SNUG_IN/align/$SNUG_ITEM/reads.bam"']
  - name: gather
    container:
      image: snug-bwa:dev
      command:
      - sh
      - -ec
      - |
        awk '{ reads += $4; depth += $7 } END { printf "%s\t%d\t%.1f\n", ENVIRON["SNUG_ITEM"], reads, depth / NR }' \
          "$SNUG_IN/coverage/$SNUG_ITEM"/*/coverage.tsv > "$SNUG_OUT/row.tsv"
  - name: summary
    container:
      image: snug-bwa:dev
      command:
      - sh
      - -ec
      - |
        printf 'sample\tmapped_reads\tmean_depth\n' | cat - "$SNUG_IN"/gather/*/row.tsv > "$SNUG_OUT/summary.tsv"
        cat "$SNUG_OUT/summary.tsv"
  tasks:
  - {name: reference, template: reference}
  - name: reads
    template: reads
    dependsOn: [reference]
    forEach:
      items:                      # `snug run --items reads=samples.csv` replaces these
      - {name: control, fields: {read_pairs: "1000", seed: "1"}}
  - {name: align, template: align, dependsOn: [reference], forEach: {itemOf: reads}}
  - {name: coverage, template: coverage, forEach: {itemOf: align, across: [chr1, chr2]}}
  - {name: gather, template: gather, forEach: {groupOf: coverage}}
  - {name: summary, template: summary, dependsOn: [gather]}
