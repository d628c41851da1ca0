// Evaluates a Nextflow configuration without Nextflow, and prints what the named processes
// would get on three attempts. It stands in for the process scope, selectors and units.
import groovy.json.JsonBuilder
import groovy.json.JsonSlurper

Number.metaClass.getMB = { -> (delegate as long) * 1024 * 1024 }
Number.metaClass.getM = { -> (delegate as long) * 60 }

class Scope {
    Map values = [:]
    Map selectors = [:]

    void propertyMissing(String name, value) { values[name] = value }

    // To Groovy, withName is a label, and the selector is the name of a method.
    def methodMissing(String name, args) { selectors[name] = Scope.of(args[0]).values }

    static Scope of(Closure body) {
        def scope = new Scope()
        body.rehydrate(scope, scope, scope).call()
        scope
    }
}

Scope process
new GroovyShell(new Binding(process: { process = Scope.of(it) })).evaluate(new File('snug.config').getText('UTF-8'))

def results = new JsonSlurper().parse(new File('names.json'), 'UTF-8').collect { name ->
    def matching = process.selectors.findAll { selector, values -> !selector.startsWith('!') && name ==~ selector }
    def values = process.values + (matching.values().sum() ?: [:])
    def byAttempt = { closure ->
        closure ? (1..3).collect { n -> def context = [task: [attempt: n]]; closure.rehydrate(context, context, context).call() } : null
    }
    ['cpus', 'memory', 'time', 'errorStrategy', 'clusterOptions'].collectEntries { [it, byAttempt(values[it])] } + [maxRetries: values.maxRetries ?: 0]
}
println new JsonBuilder(results)
