// Package sizing is snug's one policy. For Workflows, for other engines' pods and for the replay
// of traces it answers two questions, with no Kubernetes types, no I/O and no clock.
//
// What does this attempt get? [Sizer.Size] turns estimates into a [Grant], within the rule set's
// [Policy] and the namespace's [Limits]. If another engine owns the pod, a [Guest] says what may change.
//
// What did its ending teach? An [Ending] knows whether snug is to blame, and what the estimator should
// learn. [Sizer.After] decides what it means for the task's next attempt, and [Trust.After] what it
// means for other tasks of its type.
package sizing
