package estimator

// Method names a way to estimate.
type Method string

// The methods that a Profile can answer with.
const (
	Auto              Method = "auto"
	RegressionTree    Method = "regression-tree"
	WeightedTemplates Method = "weighted-templates"
)

// Settings are the choices that a caller makes for an estimate. They do not
// affect what a Profile stores. The zero value means the defaults.
type Settings struct {
	// Method defaults to Auto.
	Method Method
	// FailureShare is the tolerated share of tasks that outgrow their first grant.
	// With zero, Auto weighs each failure against the waste that it saves.
	FailureShare float64
	// Quantile is the share of tasks that Estimate.Upper should cover. It defaults to 0.95.
	Quantile float64
	// TypicalUse is the result of the function of that name for the application. By
	// it Auto takes its risks on the tasks where they save the most.
	TypicalUse float64
}

const (
	defaultQuantile = 0.95
	// defaultFailureShare serves wherever failures are not weighed against waste.
	defaultFailureShare = 0.01
)

// checked puts the default in place of any setting that is out of range.
func (s Settings) checked() Settings {
	if !(s.Quantile > 0 && s.Quantile < 1) {
		s.Quantile = defaultQuantile
	}
	if !(s.FailureShare > 0 && s.FailureShare < 1) {
		s.FailureShare = 0
		if s.Method == RegressionTree || s.Method == WeightedTemplates {
			s.FailureShare = defaultFailureShare
		}
	}
	s.TypicalUse = amountOrZero(s.TypicalUse)
	return s
}

// Estimate is the answer for one task and one target.
type Estimate struct {
	// Point is the best single guess.
	Point float64
	// Upper bounds the target at Settings.Quantile.
	Upper float64
	// Ladder rises strictly: the grant to try first, then what to try after each
	// failure. Past its end, grants double. Only Memory, CPU and Disk have one.
	Ladder []float64
	// Rule gave Point, or the first rung where there is a Ladder.
	Rule Rule
	// Extrapolated says that the input lies well outside the sizes seen so far.
	Extrapolated bool
}

// Rule is one learned relation, in numbers and in words.
type Rule struct {
	// Kind names the form of the rule in a word or two, such as "ratio".
	Kind string
	// From and To bound the input sizes that the rule covers: From < input <= To.
	// The first rule starts at -Inf and the last ends at +Inf.
	From, To float64
	// Slope and Intercept give the rule's line, where it has one.
	Slope, Intercept float64
	// Samples is how many observations stand behind the rule. For a guess by Auto these are
	// the task's neighbours, which may be few of those kept.
	Samples int
}

// Accuracy is how estimates fared on tasks that had not been seen when they were made.
type Accuracy struct {
	Scored int
	// Error is the sum of absolute errors of Point over the sum of true values.
	Error float64
	// Covered is the share of tasks within the first grant, or else within Upper.
	Covered float64
}
