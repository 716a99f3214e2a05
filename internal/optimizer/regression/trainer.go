package regression

import "sync"

// trainer is the memory that one outcome is learnt in.
type trainer struct {
	Predictor
	weights []weight
	groups  []group
	// crossed are the keys of the arm's terms that are crossed.
	crossed []uint32
	logit   gaussian
	// offset is where the logit starts from, and slot is the position's part of it.
	offset, slot float64
	// slopes and sums are by the request's term.
	slopes, sums []float32
}

// weight is one that an outcome bears on, with its posterior and its prior's precision.
type weight struct {
	key                      uint32
	x, mean, variance, prior float32
	// term is the request's, or -1.
	term int32
}

// group is a run of weights with the same part of an arm, or with none. Its scales are nil if its prior is fixed.
type group struct {
	end    int
	field  *Field
	scales [2]*Scale
}

var trainers = sync.Pool{New: func() any { return new(trainer) }}

// gather finds an outcome's weights, and sums them.
func (t *trainer) gather(m *Model, o *Outcome) {
	least := leastTrained
	if m.Outcomes%everyTerm == 0 && !t.amending {
		least = leastTrained / 1000
	}
	m.Weights.makeRoom()
	t.prepare(m, o.Request, least, leastTrained)
	t.weights, t.groups, t.logit = t.weights[:0], t.groups[:0], gaussian{}
	t.crossed = t.crossed[:0]
	t.offset, t.slot = m.offset(o.Arm), 0
	if o.Picks == 1 {
		t.add(biasKey, 1, float32(1/biasPrior), -1)
	} else {
		// A total is such strong evidence that the bias would follow it, and take the arms before it along.
		t.logit.mean = t.weight(biasKey, 1/biasPrior).mean
	}
	if o.Slot > 0 {
		t.add(mix(biasKey, uint32(o.Slot)), 1, float32(1/slotPrior), -1)
		t.slot = float64(t.weights[len(t.weights)-1].mean)
	}
	t.groups = append(t.groups, group{end: len(t.weights)})
	t.addCrosses(&term{x: 1}, t.terms, m.sharedPrior())
	t.groups = append(t.groups, group{len(t.weights), nil, [2]*Scale{&m.Shared}})
	m.WidestArm = max(0.99*m.WidestArm, m.sharedPrior())
	for _, f := range o.Arm {
		field := m.field(f.Key)
		if field == nil {
			continue
		}
		for _, own := range t.armTerms(field, f.Value) {
			t.add(own.key, own.x, float32(1/m.alonePrior(field, own.kind)), -1)
			t.groups = append(t.groups, group{len(t.weights), field, [2]*Scale{&field.Alone, &m.ArmKinds[own.kind]}})
			partners := t.partners(&own)
			t.addCrosses(&own, partners, m.crossedPrior(field))
			if len(partners) > 0 {
				t.crossed = append(t.crossed, own.key)
			}
			t.groups = append(t.groups, group{len(t.weights), field, [2]*Scale{&field.Crossed, &m.Crossed}})
		}
		if !f.Key.Numeric() {
			m.WidestArm = max(m.WidestArm, m.crossedPrior(field))
		}
	}
}

func (t *trainer) addCrosses(own *term, partners []term, factor float64) {
	if len(t.model.Weights.buckets) > cachedBuckets {
		t.prefetchCrosses(own.key, partners, factor)
	}
	prior, most := float32(1/factor), float32(factor/t.least)
	for i := range partners {
		if other := &partners[i]; other.precision <= most {
			t.add(own.key+other.key, own.x*other.x, prior*other.precision, int32(i))
		}
	}
}

func (t *trainer) add(key uint32, x, prior float32, term int32) {
	w := t.weight(key, float64(prior))
	t.logit.add(w, float64(x))
	t.weights = append(t.weights, weight{key, x, float32(w.mean), float32(w.variance), prior, term})
}

// update moves each weight, given the log likelihood's slope g and curvature h:
//
//	mean += variance x g,   variance *= 1 - variance x^2 h
func (t *trainer) update(slope, curvature float64) {
	m := t.model
	for i := range t.weights {
		w := &t.weights[i]
		x, variance, prior := float64(w.x), float64(w.variance), float64(w.prior)
		precision := 1 / (variance * max(1-variance*x*x*curvature, 1e-6))
		precision = min(max(precision-prior, 1e-9), mostPrecision)
		shift := (float64(w.mean) + variance*x*slope) * (precision + prior)
		m.Weights.put(w.key, evidenceOf(float32(m.Unit*precision), float32(m.Unit*shift)))
	}
	for i := 0; !t.amending && i < len(t.novel); i++ {
		m.Weights.put(t.novel[i], evidenceOf(float32(m.Unit*max(curvature, 1e-9)/4), 0))
	}
}

// successKey is where the table counts the successes of one of an arm's terms, as a precision.
func successKey(key uint32) uint32 { return ^key }

// countSuccesses adds so many clicks' worth to each of the arm's terms that is crossed. No count stays zero.
func (t *trainer) countSuccesses(successes float64) {
	weights, stored := &t.model.Weights, float32((successes+1e-6)*t.model.Unit)
	for _, crossed := range t.crossed {
		key := successKey(crossed)
		weights.put(key, evidenceOf(weights.get(key).precision()+stored, 0))
	}
}
