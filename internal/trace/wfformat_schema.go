package trace

// wfDocument holds what is read of WfFormat 1.0 to 1.5. Tasks are large, and lists
// of pointers grow without copying them. A task that is null in the JSON is nil.
type wfDocument struct {
	SchemaVersion scalar
	// The engine is WMS up to 1.4, then RuntimeSystem.
	WMS, RuntimeSystem struct{ Name string }
	Workflow           *struct {
		// The list is Jobs up to 1.2, and Tasks in 1.3 and 1.4.
		Jobs, Tasks []*wfTask
		// In 1.5, a task has one entry in each of these.
		Specification struct {
			Tasks []*wfTask
			Files []wfFile
		}
		Execution struct{ Tasks []*wfTask }
	}
}

type wfTask struct {
	Name, ID, Category string
	Parents            []string
	Arguments          []scalar
	Command            struct {
		Program   string
		Arguments []scalar
	}

	// Files is replaced in 1.5 by InputFiles and OutputFiles.
	Files                   []wfFile
	InputFiles, OutputFiles []string

	// Up to 1.3, with sizes in units of 1000 bytes.
	Runtime, Memory, BytesRead, BytesWritten scalar
	// From 1.4.
	RuntimeInSeconds, MemoryInBytes, ReadBytes, WrittenBytes scalar

	AvgCPU, Cores, CoreCount, ExecutedAt scalar
}

type wfFile struct {
	ID, Link string
	// Size is in bytes in the published instances, though the old schemas say KB.
	Size, SizeInBytes scalar
}
