process SORT {
    cpus 4
    memory 2.GB
    maxForks 2
    publishDir '/data', mode: 'copy'

    input:
    val part

    output:
    path '*.sorted', emit: sorted
    path '*.txt'

    script:
    "sh /data/pipeline/sort.sh $part $params.records"
}

process MERGE {
    cpus 4
    memory 2.GB
    publishDir '/data', mode: 'copy'

    input:
    path parts

    output:
    path 'digest'

    script:
    'cat *.sorted | md5sum | cut -c-32 > digest'
}

workflow {
    MERGE(SORT(channel.of(0..7)).sorted.collect())
}
