package sizing

import (
	"cmp"
	"fmt"
)

// These were chosen by replaying memory over time. docs/resizing.md has the figures.
const (
	// Nothing is given back before an attempt has run for settleSeconds, and after a change not before it has
	// run for calmGrowth times as long as it had. What it has used in the last recallShare of its life is kept.
	settleSeconds, calmGrowth, recallShare = 15, 1.2, 0.15
	// A change is worth making from this share of the request, and from leastStep.
	worthwhile, leastStep = 0.05, 32 * MiB
	// Use may be above the request by toleratedExcess for ever, or by all of it for graceSeconds.
	// A briefer spike is over before a resize could answer it.
	toleratedExcess, graceSeconds = 0.002, 1
	// A request allows for trendsAhead times the rise of the last trendSeconds.
	trendSeconds, trendsAhead = 30, 1.2
	// A rise that history foretells is given noticeSeconds, if its time is known to within vagueSeconds or a fifth.
	noticeSeconds, vagueSeconds = 30, 240
	// A limit grows once use would reach limitShare of it within limitSeconds.
	limitShare, limitSeconds = 0.75, 4
	// CPU is judged over cpuSeconds, and changes if it is off by half or more, and by leastMillicores.
	cpuSeconds, leastMillicores = 60, 250

	// MaxResizes bounds the changes to one attempt, whatever it reports. The last quarter are kept for memory to grow.
	MaxResizes = 128
)

// Terms say how one attempt may be resized while it runs. They are fixed when it is sized.
type Terms struct {
	Fixed    Resource    `json:"fixed,omitempty"`
	Expected Expectation `json:"expected,omitzero"`
	// Retried says that the task runs again if it is evicted. If not, it keeps all that it is expected to need.
	Retried bool `json:"retried,omitempty"`
	// GrowLimit says that its memory limit may be raised.
	GrowLimit bool `json:"growLimit,omitempty"`
}

// Terms returns nil if an attempt is to keep the size that it starts with.
func (s *Sizer) Terms(r Request, d Decision) *Terms {
	guest := cmp.Or(r.Guest, &Guest{Resize: true, Retried: true, RaiseLimits: true})
	// An attempt that is owed its declared values keeps them.
	if s.Policy.RecommendOnly || s.Policy.NoResize || !guest.Resize || guest.FallenBack != "" ||
		r.History.AsDeclared || r.History.NoLess || guest.Unseen > 0 || (Memory|CPU)&^r.Fixed == 0 {
		return nil
	}
	// A pod with no request is BestEffort, and Kubernetes lets no pod change its class.
	if d.Grant.Memory.Request == 0 && d.Grant.CPU.Request == 0 {
		return nil
	}
	chosen := d.Grant.Memory.Limit != r.Declared.Memory.Limit
	return &Terms{
		Fixed: r.Fixed, Expected: s.Expect(r, d),
		// A task that has been lost once is not put at risk again.
		Retried:   guest.Retried && r.History.Losses == 0 && r.History.TooSmall.MemoryBytes == 0,
		GrowLimit: guest.RaiseLimits && (chosen || s.Policy.GrowDeclaredLimit),
	}
}

// Holding is what a running attempt has. Asked differs from Granted while the node has yet to make a change.
type Holding struct {
	Asked, Granted Grant
	// Deferred says that the node has no room for that change.
	Deferred bool
	// Resizes counts the changes so far.
	Resizes int
}

// Resize is a change to a running attempt.
type Resize struct {
	Grant  Grant
	Reason string
}

// Resizer follows one running attempt.
type Resizer struct {
	Terms
	Policy *Policy
	Limits Limits
	// Node is all that its node has for pods.
	Node Room

	use use
	// overdraft is use above the request, in seconds of the whole request, less what is tolerated.
	overdraft float64
	// These are when the memory request and the CPU request last changed.
	memoryChanged, cpuChanged float64
}

// Next takes a reading, and returns a change if one is due. Readings come in order of time.
func (z *Resizer) Next(r Reading, h Holding) (Resize, bool) {
	if len(z.use) == 0 {
		z.memoryChanged, z.cpuChanged = r.Seconds, r.Seconds
	} else {
		excess := max(0, float64(r.MemoryBytes)/float64(max(h.Asked.Memory.Request, 1))-1)
		z.overdraft = max(0, z.overdraft+(excess-toleratedExcess)*(r.Seconds-z.use.now().Seconds))
	}
	z.use.add(r)
	// A node makes a change whole or not at all, so the limit and each request go one at a time.
	next, reason := h.Granted, ""
	for _, change := range [...]func(Holding, *Grant) string{z.growLimit, z.followMemory, z.followCPU} {
		if reason = change(h, &next); reason != "" {
			break
		}
	}
	grows := next.Memory.Request > h.Granted.Memory.Request || next.Memory.Limit > h.Granted.Memory.Limit
	return Resize{next, reason}, reason != "" && next != h.Asked && (h.Resizes < MaxResizes*3/4 || grows && h.Resizes < MaxResizes)
}

func (z *Resizer) growLimit(h Holding, next *Grant) string {
	now, limit := z.use.now().MemoryBytes, h.Granted.Memory.Limit
	soon := now + z.use.rise(limitSeconds)
	if !z.GrowLimit || z.Fixed&Memory != 0 || limit == 0 || float64(soon) < limitShare*float64(limit) {
		return ""
	}
	wanted := h.Asked.Memory.Limit
	if float64(soon) >= limitShare*float64(wanted) {
		wanted = max(wanted, atMost(roundUp(2*max(limit, soon), MiB), Tighter(z.Policy.Memory.Ceiling, z.Node.Memory)))
	}
	share := Share{h.Granted.Memory.Request, wanted}
	if h.Granted.Guaranteed() {
		share.Request = wanted
	}
	if share = z.Limits.Memory.fit(share); share.Limit <= limit || share.Limit < h.Asked.Memory.Limit {
		return ""
	}
	next.Memory = share
	return fmt.Sprintf("limit %s, as %s is in use", FormatBytes(share.Limit), FormatBytes(now))
}

func (z *Resizer) followMemory(h Holding, next *Grant) string {
	// A change of the limit, or one that the node has room for, is left to finish.
	if z.Fixed&Memory != 0 || h.Granted.Guaranteed() || h.Asked.Memory.Limit != h.Granted.Memory.Limit || h.Asked != h.Granted && !h.Deferred {
		return ""
	}
	now, request := z.use.now().Seconds, h.Asked.Memory.Request
	high := z.use.last(max(settleSeconds, recallShare*now)).high()
	wanted, why := z.wantedMemory(request, high)
	if why == "" {
		return ""
	}
	if !z.Retried {
		wanted = max(wanted, cmp.Or(min(request, z.Expected.fromNowOn(now)), request))
	}
	wanted = z.Policy.Memory.clamp(roundUp(wanted, MiB), defaultMemoryFloor, z.Node.Memory, &why)
	share := z.Limits.Memory.fitUnder(wanted, h.Granted.Memory.Limit)
	// A ceiling must not turn a raise into a cut, and a pod cannot become Guaranteed.
	if share.Request == request || share.Request < min(request, high) || (Grant{Memory: share, CPU: h.Granted.CPU}).Guaranteed() {
		return ""
	}
	next.Memory, z.memoryChanged, z.overdraft = share, now, 0
	return fmt.Sprintf("memory %s, as %s", FormatBytes(share.Request), why)
}

// wantedMemory gives no reason if the request should stay. high is the most that has lately been used.
func (z *Resizer) wantedMemory(request, high int64) (int64, string) {
	now, step := z.use.now().Seconds, max(Whole(worthwhile*float64(request)), leastStep)
	growth := Whole(trendsAhead * float64(z.use.rise(trendSeconds)))
	if z.overdraft > graceSeconds {
		wanted := max(high+min(growth, high/2), request+MiB)
		if peak := z.Expected.PeakBytes; max(high, request) < peak {
			wanted = min(wanted, peak)
		}
		return wanted, "it has used " + FormatBytes(high)
	}
	if soon := z.expected(noticeSeconds); soon > request+step {
		return soon, "tasks like it need that soon"
	}
	wanted := max(high+growth, z.expected(max(2*noticeSeconds, now/10)))
	if now < calmGrowth*z.memoryChanged+settleSeconds || wanted > request-step {
		return 0, ""
	}
	return wanted, "it has lately used at most " + FormatBytes(high)
}

// expected returns what history says is needed within so many seconds. Where the time of a
// rise is too vague, holding memory for it would cost more than following it does.
func (z *Resizer) expected(within float64) int64 {
	e, now := z.Expected, z.use.now().Seconds
	if float64(e.LatestSeconds-e.EarliestSeconds) > max(vagueSeconds, 0.2*float64(e.EarliestSeconds)) || now > float64(e.LatestSeconds) {
		return 0
	}
	return e.between(now, now+within)
}

func (z *Resizer) followCPU(h Holding, next *Grant) string {
	now, request := z.use.now().Seconds, h.Granted.CPU.Request
	if h.Deferred && h.Asked.CPU.Request > request {
		return fmt.Sprintf("cpu stays at %s, as the node has no more", formatMillicores(request))
	}
	// A request cannot be taken away again, so a first one that the node deferred would hold back every later change.
	// Each change waits longer than the last, so there are few of them.
	if z.Fixed&CPU != 0 || request == 0 || h.Granted.Guaranteed() || h.Asked != h.Granted || now < max(cpuSeconds, 2*z.cpuChanged) {
		return ""
	}
	used, why := z.use.last(max(cpuSeconds, recallShare*now)).millicores(), ""
	// With a quarter on top, a task that is starved at its request is given more.
	wanted := z.Policy.CPU.clamp(roundUp(used*5/4, 10), defaultCPUFloor, z.Node.CPU, &why)
	share := z.Limits.CPU.fitUnder(wanted, h.Granted.CPU.Limit)
	if gap := max(share.Request-request, request-share.Request); gap < leastMillicores || 2*gap < request ||
		(Grant{Memory: h.Granted.Memory, CPU: share}).Guaranteed() {
		return ""
	}
	next.CPU, z.cpuChanged = share, now
	return fmt.Sprintf("cpu %s, as it has lately used %s%s", formatMillicores(share.Request), formatMillicores(used), why)
}
