package regression

// These were set by trial, as one set for all of: three public tables, a simulated shop, and features that are noise.

// The prior variances that scales start from, by the kind of term, and each kind's bins.
var (
	requestPriors = [kinds]float64{
		category: 1, slope: 0.5, wideBin: 0.3, middleBin: 0.2, narrowBin: 0.1,
		product: 0.1, wideCell: 0.3, narrowCell: 0.02,
	}
	armPriors = [product]float64{category: 0.3, slope: 0.1, wideBin: 0.03, middleBin: 0.02, narrowBin: 0.01}
	bins      = [kinds]float64{wideBin: 3, middleBin: 7, narrowBin: 20, wideCell: 3, narrowCell: 8}
)

const (
	// A request's term has sharedPrior times its kind's prior by itself, and crossedPrior times it with an arm's.
	sharedPrior, crossedPrior = 0.1, 1.0
	biasPrior, slotPrior      = 1.0, 0.5
	// A term with less prior variance than leastVariance is passed over. More is faster, and finds a weak effect later.
	leastVariance = 0.001
	// leastTrained is that for learning, which is for one candidate, and so can afford more terms.
	leastTrained = 0.0002
	// For a field's first youngField outcomes, a category is learnt from at first sight. After that, ids that never
	// repeat would fill the table with crosses.
	youngField = 200
	// mostPaired bounds the request's features that are paired.
	mostPaired = 16.0
	// Each weight of a pair must add pairCost to an outcome's log likelihood, or its prior narrows. Useless pairs do
	// too little harm to fade by themselves, and take most of the time.
	pairCost = 2e-6

	// A scale's logarithm first moves by up to scaleRate, or by less if its squared slope is under scaleDamping.
	// Steps stop shrinking after scaleMemory outcomes.
	scaleRate, scaleDamping, scaleMemory = 0.5, 0.05, 20_000.0
	leastScale, mostScale                = 0.01, 30.0

	// These are the parts of a deviation that are explored: of an arm's terms alone, and of their crosses. Those of a
	// term with no success have youngExploration more, and half of that after youth successes.
	aloneExploration, exploration = 0.25, 0.04
	youngExploration, youth       = 0.7, 3.0

	// Evidence fades over memory clicks' worth of outcomes, and no weight has more than mostPrecision.
	memory, mostPrecision = 20_000.0, 2000.0
	// alarm is the sum of recent errors, in standard deviations, that signals a change.
	alarm = 4.0
)
