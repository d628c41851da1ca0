package sizing

// maxAssumedKills bounds how far a retry climbs for attempts whose end snug has not seen.
const maxAssumedKills = 2

// Guest is the terms on which snug sizes a pod that another engine owns and retries.
type Guest struct {
	// These are the changes that are both allowed and safe.
	Requests, RaiseLimits, LowerLimits, Deadlines, Resize bool
	// Retried says that the task is certain to run again if it is evicted.
	Retried bool
	// MinObservations is how often a resource must have been measured.
	MinObservations int
	// FallenBack is why the task type runs as declared for now, if it does.
	FallenBack string
	// Unseen counts the task's earlier attempts whose end snug has not seen.
	Unseen int
}

func (s *Sizer) sizeGuest(r Request) Decision {
	size := func() Decision { return r.Guest.permit(s.enforce(r, s.choose(r)), r.Declared) }
	if s.Policy.RecommendOnly || !r.Guest.RaiseLimits || r.Declared.Memory.Limit == 0 {
		r.History.NoLess = r.History.NoLess || r.Guest.Unseen > 0
		return size()
	}
	// An engine can make the retry before snug hears of the kill, and must not get the same size again.
	d := size()
	for range min(r.Guest.Unseen, maxAssumedKills) {
		r.History.NoLess, r.History.TooSmall.MemoryBytes = true, max(r.History.TooSmall.MemoryBytes, d.Grant.Memory.Limit)
		d = size()
		d.Reason += "; the last attempt's end was not seen, so a kill is assumed"
	}
	return d
}

// permit cuts a decision down to the changes that may be made.
func (g *Guest) permit(d Decision, declared Grant) Decision {
	wanted, grant := d.Grant, declared
	if g.Requests {
		grant.Memory, grant.Disk = g.permitShare(declared.Memory, wanted.Memory), g.permitShare(declared.Disk, wanted.Disk)
		grant.CPU = wanted.CPU // It keeps the declared limit.
		// Some clusters, such as GKE Autopilot, make a limit of the disk request.
		if !g.LowerLimits && (declared.Disk.Request == 0 || grant.Disk.Request < declared.Disk.Request) {
			grant.Disk = declared.Disk
		}
	}
	if g.Deadlines {
		grant.Deadline = wanted.Deadline
	}
	if declared.Guaranteed() && !grant.Guaranteed() {
		grant.Memory = declared.Memory
	}
	switch d.Grant = grant; {
	case grant == wanted:
	case grant == declared:
		d.Reason = "as declared: with more steps it would get " + d.Reason
	case wanted.Untimed() == grant.Untimed():
		d.Reason += "; but the deadline stays as declared"
	case wanted.Room() != grant.Room():
		d.Reason += "; but only the allowed steps are taken"
	case wanted.Deadline == grant.Deadline:
		d.Reason += "; but limits stay as declared"
	default:
		d.Reason += "; but limits and the deadline stay as declared"
	}
	return d
}

func (g *Guest) permitShare(declared, wanted Share) Share {
	limit := declared.Limit
	if raised := limit > 0 && wanted.Limit > limit; raised && g.RaiseLimits || !raised && g.LowerLimits {
		limit = wanted.Limit
	}
	if limit > 0 {
		// Several containers together may have declared more than any one's limit.
		return Share{min(wanted.Request, max(limit, declared.Request)), limit}
	}
	return Share{Request: wanted.Request}
}
