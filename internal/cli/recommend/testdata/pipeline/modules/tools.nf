process PLAIN {
    label 'small'

    input:
    path reads

    script:
    // task.memory is not needed here.
    """
    time count ${task.ext.args} $reads | awk '{ print'
    """
}

process INDEX {
    label 'large'

    script:
    def splices = task.memory.toGiga() >= 16 ? '--splice-sites' : ''
    """
    index -p ${task.cpus} $splices
    """
}

process THREADED { script: "sort --parallel ${task.cpus}" }

process OPTIONAL {
    errorStrategy 'ignore'
    "true"
}

process OPTIONAL_BY_LABEL {
    label "lenient"
    script: "true"
}

process OPTIONAL_BY_NAME { script: "true" }

process BY_PARAMETER {
    errorStrategy { params.strategy }
    script: "true"
}

process HEAP_IN_CONFIG { script: "java ${task.ext.args}" }

process HELPER { script: "java ${heapOf(task)}" }

process TEMPLATED {
    script:
    template 'run.sh'
}

process SECOND_TRY { script: "solve ${task.attempt > 1 ? '--roughly' : ''}" }

process BY_INPUT {
    memory { reads.size() * 3 }
    script: "sort -p ${task.cpus}"
}
