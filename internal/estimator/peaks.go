package estimator

import (
	"math"
	"slices"
	"sync"
)

const (
	// A past task weighs a quarter once peakMemory tasks have followed it, or if its input differs by
	// leastTolerance + toleranceScale × deviation/√n on a log scale. So more tasks narrow the choice.
	peakMemory     = 200
	leastTolerance = 0.01
	toleranceScale = 2.25
	// Growth is fitted with this many times the tolerance.
	growthTolerance = 4.0 / 3
	// Whether it still goes on at the largest input is judged with a tolerance this many times narrower.
	// That takes edgeSamples inputs, and a power with a standard error below edgeError.
	edgeFocus, edgeSamples, edgeError = 3, 5, 0.05
	// incomparable is the distance from an input that is empty or unknown to one that is not.
	incomparable = 10
	// growthDoubt shrinks growth that the scatter could explain: to nothing at 2 standard errors, and by a quarter at 4.
	growthDoubt = 4
	// A peak is carried to a larger input at this many times the growth, since too little costs more than too much.
	upwardGrowth = 2
	// One that is carried to a smaller input ends at most this many times the scatter above the peaks there.
	downwardScatter = 3
	// A grant can rest on one of the highest maxPeaks, unless it weighs less than leastPeakWeight.
	maxPeaks        = 24
	leastPeakWeight = 1e-4
	// A peak is fresh if it is among the latest freshTasks, and has freshWeight of the usual weight.
	freshTasks, freshWeight = 8, 0.3
	// Once this many tasks with the same parameters have been measured, the others are left out.
	enoughAlike = 5
)

// peaks is what past tasks say about the most that a new one will use.
type peaks struct {
	// highest holds count of the past peaks, by falling value. They have been carried to the
	// task's input size, or to the largest input seen if that is less.
	highest [maxPeaks]peak
	count   int
	// samples counts the measured tasks, and effective is the number of equal weights that would say as much.
	samples   int
	effective float64
	// typical and runtime are weighted means, and ever is the most that any task is known to have needed.
	typical, runtime, ever float64
	// beyond is the task's input over the largest seen, and at least 1.
	beyond float64
	// gap is the distance to the nearest input size, on a log scale.
	gap float64
	growth
	// outerPower is the power beyond the largest input, which is less if the last few inputs show none.
	outerPower float64
}

// peak is one past task. The weights of all measured tasks sum to one.
type peak struct {
	value, weight, runtime float64
	fresh                  bool
}

// growth is a line through the logarithms of nearby inputs and peaks.
type growth struct {
	// power is 1 for a need in proportion to the input, and 0 for a flat one.
	power float64
	// level is the line at the task's input, and scatter the deviation around it.
	level, scatter float64
	// explained is R², and fitted the number of equal weights that would say as much.
	explained, fitted float64
	// width is the deviation of the inputs.
	width float64
}

// pastPeak is a record as evidence about one task, with sizes and peaks as logarithms.
type pastPeak struct {
	// offset is its input size less the task's, and distance adds whatever else sets their inputs apart.
	offset, distance float64
	value, runtime   float64
	// weight starts as what age and characteristics give it.
	weight float64
	// alike says that it had the task's parameters.
	exact, alike bool
}

var pastPeaks = sync.Pool{New: func() any { return new([storeCapacity]pastPeak) }}

// peaks reports false if the view sees no measured task from serial since on.
func (v *view) peaks(q question, since uint64) (p peaks, ok bool) {
	buf := pastPeaks.Get().(*[storeCapacity]pastPeak)
	defer pastPeaks.Put(buf)
	past := p.gather(v, q, since, buf[:0])
	if p.samples == 0 {
		return p, false
	}
	tolerance := p.align(past)
	p.growth = fitGrowth(past, leastTolerance+growthTolerance*tolerance)
	if p.outerPower = p.power; p.beyond > 2 && p.power > 0 {
		// Only a crowd of different inputs near the largest can show that growth has stopped.
		if edge := fitGrowth(past, (leastTolerance+growthTolerance*tolerance)/edgeFocus); edge.fitted >= edgeSamples && edge.scatter < edgeError*edge.width*math.Sqrt(edge.fitted) {
			p.outerPower = min(p.power, upwardGrowth*edge.power)
		}
	}
	p.weigh(past, leastTolerance+tolerance)
	p.carry(past)
	return p, true
}

func (p *peaks) gather(v *view, q question, since uint64, past []pastPeak) []pastPeak {
	task, blind := q.task, v.byTemplate || !q.task.inputKnown
	var last *Task
	var likeness float64
	var alike int
	for _, r := range q.kept {
		certainty := r.certainty[q.target]
		if certainty == Missing {
			continue
		}
		if r.values[q.target] > p.ever {
			p.ever = r.values[q.target]
		}
		if r.common != last {
			last, likeness = r.common, v.likeness(r.common, task.common, q.template)
		}
		if likeness == 0 || r.serial < since || certainty == AtLeast && r.settled {
			continue
		}
		age := 1 + float64(int64(q.kept[len(q.kept)-1].serial-r.serial))/peakMemory
		e := pastPeak{value: r.logPeak(q.target), runtime: r.values[Runtime], weight: likeness / (age * age), exact: certainty == Exact}
		e.alike = likeness > otherParameters
		switch e.distance = math.Abs(r.sharedSize - task.sharedSize); {
		case blind:
		case r.input > 0 && task.input > 0:
			e.offset = r.size - task.size
		case r.size != task.size:
			e.offset, e.distance = math.NaN(), e.distance+incomparable
		}
		if past = append(past, e); e.exact {
			if p.samples++; e.alike {
				alike++
			}
		}
	}
	if alike >= enoughAlike && alike < p.samples {
		p.samples, past = alike, slices.DeleteFunc(past, func(e pastPeak) bool { return !e.alike })
	}
	return past
}

// align measures offsets from the largest input where the task's is larger still, so that growth
// is judged at the edge of what is known. It returns the tolerance that the sizes call for.
func (p *peaks) align(past []pastPeak) (tolerance float64) {
	largest := math.Inf(-1)
	var n, sum, squares float64
	for i := range past {
		if e := &past[i]; e.exact && !math.IsNaN(e.offset) {
			n, sum, squares = n+1, sum+e.offset, squares+e.offset*e.offset
			if e.offset > largest {
				largest = e.offset
			}
		}
	}
	var edge float64
	if n > 0 {
		edge, tolerance = min(largest, 0), toleranceScale*math.Sqrt(max(squares-sum*sum/n, 0))/n
	}
	p.beyond, p.gap = math.Exp(-edge), incomparable
	for i := range past {
		e := &past[i]
		if e.offset -= edge; math.IsNaN(e.offset) {
			e.offset = 0
		}
		if e.distance += math.Abs(e.offset); e.exact && e.distance < p.gap {
			p.gap = e.distance
		}
	}
	return tolerance
}

// fitGrowth is weighted least squares. Weights fall so fast beyond the tolerance that a need which has levelled off is flat.
func fitGrowth(past []pastPeak, tolerance float64) growth {
	var total, squares, x, y, xx, xy, yy float64
	origin, per := past[0].value, 1/tolerance
	for i := range past {
		if e := &past[i]; e.exact {
			d := 1 + e.distance*per*e.distance*per
			w, value := e.weight/(d*d), e.value-origin
			total, squares, x, y = total+w, squares+w*w, x+w*e.offset, y+w*value
			xx, xy, yy = xx+w*e.offset*e.offset, xy+w*e.offset*value, yy+w*value*value
		}
	}
	x, y = x/total, y/total
	xx, xy, yy = xx/total-x*x, xy/total-x*y, yy/total-y*y
	g := growth{fitted: total * total / squares, width: math.Sqrt(max(xx, 0))}
	// Differences below a millionth are rounding.
	if xx > 1e-12 && yy > 1e-12 && xy > 0 {
		g.explained = min(xy*xy/(xx*yy), 1)
		g.power = xy / xx * max(0, 1-growthDoubt*(1/g.explained-1)/g.fitted)
	}
	g.level, g.scatter = origin+y-g.power*x, math.Sqrt(max(yy-g.power*xy, 0))
	return g
}

func (p *peaks) weigh(past []pastPeak, tolerance float64) {
	var total, squares float64
	per := 1 / tolerance
	for i := range past {
		e := &past[i]
		d := 1 + e.distance*per
		if e.weight /= d * d; e.exact {
			total, squares, p.runtime = total+e.weight, squares+e.weight*e.weight, p.runtime+e.weight*e.runtime
		}
	}
	per = 1 / total
	for i := range past {
		past[i].weight *= per
	}
	p.effective, p.runtime = total*total/squares, p.runtime*per
}

// carry moves the peaks along the growth to the task's input size, and keeps the highest.
func (p *peaks) carry(past []pastPeak) {
	ceiling := highestUpToNextInput(past)
	for i := len(past) - 1; i >= 0; i-- {
		e := &past[i]
		value, runtime := e.value, e.runtime
		switch {
		case e.weight < leastPeakWeight:
			continue
		case !e.exact:
			value, runtime = value+math.Log(boundGrowth)-p.power*max(e.offset, 0), p.runtime
		case e.offset > 0:
			value = min(value-p.power*e.offset, ceiling+downwardScatter*p.scatter)
		default:
			value = min(value-upwardGrowth*p.power*e.offset, ceiling)
		}
		if p.count < maxPeaks || value > p.highest[maxPeaks-1].value {
			p.insert(peak{value, e.weight, runtime, len(past)-i <= freshTasks && e.weight*p.effective > freshWeight})
		}
	}
	for i := range p.count {
		// A peak that was not moved gets its own bytes back.
		p.highest[i].value = max(1, math.Round(math.Exp(p.highest[i].value)))
	}
	p.typical = min(math.Exp(p.level), p.highest[0].value)
}

// highestUpToNextInput bounds the carried peaks: a task seldom needs more than one with a larger input did.
func highestUpToNextInput(past []pastPeak) float64 {
	next, highest := math.Inf(1), math.Inf(-1)
	for i := range past {
		if e := &past[i]; e.exact && e.offset >= 0 && e.offset < next && e.distance < incomparable {
			next = e.offset
		}
	}
	for i := range past {
		if e := &past[i]; e.exact && e.offset <= next && e.value > highest {
			highest = e.value
		}
	}
	return highest
}

func (p *peaks) insert(next peak) {
	p.count = min(p.count+1, maxPeaks)
	i := p.count - 1
	for ; i > 0 && p.highest[i-1].value < next.value; i-- {
		p.highest[i] = p.highest[i-1]
	}
	p.highest[i] = next
}
