// A synthetic pipeline, laid out like those of nf-core. It is only read, never run.
include { PLAIN as RENAMED; INDEX as SECOND_INDEX } from './modules/tools'

workflow {
    RENAMED(Channel.fromPath(params.reads))
}
