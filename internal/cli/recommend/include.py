# Each rule gains a first attempt with snug's sizes. Its own attempts follow, unchanged.
def _snug_size(name, **sizes):
    from snakemake.common import Mode

    if not workflow.is_rule(name):
        return
    sized, in_job = workflow.get_rule(name), workflow.mode == Mode.cluster
    # A rule that runs in this process would see the lower sizes, and might do something else.
    may_look = sized.shellcmd is None or "resources" in sized.shellcmd or any(map(callable, sized.params))
    if may_look and not in_job and (workflow.run_local or workflow.is_local(sized)):
        return

    def shifted(own, size):
        def amount(wildcards, input, attempt, threads=None):
            declared = own
            if callable(own):
                declared, _ = sized.apply_input_function(
                    own, wildcards, input=input, attempt=max(1, attempt - 1), threads=threads, rulename=name,
                    incomplete_checkpoint_func=lambda e: 0, raw_exceptions=True,
                )
            if size and attempt == 1 and not in_job and isinstance(declared, (int, float)):
                return min(size(input), declared)
            return declared

        return amount

    for resource, own in list(sized.resources.items()):
        if resource in sizes or callable(own):
            sized.resources[resource] = shifted(own, sizes.get(resource))
    sized.restart_times = (sized.restart_times or 0) + 1
    # A cluster job is told what was reserved for it, and would pass that on to the rule's command.
    if in_job and workflow.attempt == 1:
        for resource in sizes:
            workflow.global_resources.pop(resource, None)
            workflow.global_resources.pop(resource.replace("_mb", "_mib"), None)

