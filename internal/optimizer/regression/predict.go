package regression

import (
	"math"

	"example.com/paceline/internal/feature"
)

// Predictor values the candidates of one request. It only reads the model. Its zero value is ready, and its buffers
// are reused.
type Predictor struct {
	model  *Model
	priors [kinds]float64
	// Terms whose prior variance is under least are passed over. leastPair is that for the request's side of a pair.
	least, leastPair float64
	// terms are the request's, with the singles first. novel are its categories that are new, and so have no terms.
	terms   []term
	origins []origin
	singles int
	values  []value
	novel   []uint32
	// amending says that the request's outcome has been learnt before.
	amending bool
	// shared is the sum of the terms that no arm has a part in.
	shared gaussian
	// sums remembers what each of the arms' terms adds, as candidates have many in common.
	sums    [256]armSum
	request uint32
	// fields remembers the look-ups of their features' fields.
	fields  [32]knownField
	scratch []term
}

type gaussian struct{ mean, variance float64 }

func (g *gaussian) add(other gaussian, x float64) {
	g.mean, g.variance = g.mean+x*other.mean, g.variance+x*x*other.variance
}

type armSum struct {
	key, request uint32
	gaussian
	spread
}

// spread has two parts of a variance: that which is worth exploring, and that of an arm's terms alone.
type spread struct{ explored, alone float64 }

// Prediction is the reward to expect of a candidate in the top slot.
type Prediction struct {
	Mean float64
	// Variance is the part that is worth exploring. ArmVariance is all of it that holds whatever the request.
	Variance, ArmVariance float64
}

type knownField struct {
	key     feature.Key
	request uint32
	field   *Field
}

// Begin starts on a request. The model must be Ready.
func (p *Predictor) Begin(m *Model, request []feature.Feature) {
	p.prepare(m, request, leastVariance, leastVariance)
	p.request++
	if p.request == 0 {
		p.sums, p.fields, p.request = [256]armSum{}, [32]knownField{}, 1
	}
	p.shared = p.weight(biasKey, 1/biasPrior)
	p.shared.add(p.cross(0, p.terms, m.sharedPrior()), 1)
}

func (p *Predictor) prepare(m *Model, request []feature.Feature, least, leastPair float64) {
	p.model, p.least, p.leastPair = m, least, leastPair/m.WidestArm
	p.setPriors()
	p.expand(request)
}

// field is the model's, for a feature of a candidate.
func (p *Predictor) field(key feature.Key) *Field {
	known := &p.fields[int(key>>8)%len(p.fields)]
	if known.key != key || known.request != p.request {
		*known = knownField{key, p.request, p.model.field(key)}
	}
	return known.field
}

// weight returns one weight's posterior.
func (p *Predictor) weight(key uint32, priorPrecision float64) gaussian {
	e, unit := p.model.Weights.get(key), p.model.Unit
	variance := 1 / (float64(e.precision()) + unit*priorPrecision)
	return gaussian{float64(e.shift()) * variance, unit * variance}
}

// cross sums the products of some of the request's terms with one of an arm's, whose part of the prior is a factor.
// Nearly all of a prediction's time is spent here.
func (p *Predictor) cross(key uint32, terms []term, factor float64) gaussian {
	buckets, unit := p.model.Weights.buckets, p.model.Unit
	prior, most, mask := float32(unit/factor), float32(factor/p.least), len(buckets)-1
	var mean, variance float32
	for i := range terms {
		t := &terms[i]
		if t.precision > most {
			continue
		}
		e := buckets[int(t.key+key)&mask].find(t.key + key)
		scaled := t.x / (e.precision() + prior*t.precision)
		mean, variance = mean+scaled*e.shift(), variance+scaled*t.x
	}
	return gaussian{float64(mean), unit * float64(variance)}
}

// cachedBuckets take 0.8 MiB, which is about what a core's own cache holds.
const cachedBuckets = 1 << 14

// Prefetch starts to load the weights of the categories that the request's candidates have, so that their waits for
// memory overlap. A number's few weights stay in the cache.
func (p *Predictor) Prefetch(offered []feature.Feature) {
	m := p.model
	if len(m.Weights.buckets) <= cachedBuckets {
		return
	}
	var asked [len(p.sums)]uint32
	for _, f := range offered[:min(len(offered), len(asked))] {
		field := p.field(f.Key)
		if field == nil || f.Key.Numeric() {
			continue
		}
		if key := mix(field.key(), uint32(f.Value)); asked[uint8(key)] != key {
			asked[uint8(key)] = key
			m.Weights.prefetch(key)
			m.Weights.prefetch(successKey(key))
			p.prefetchCrosses(key, p.terms, m.crossedPrior(field))
		}
	}
}

func (p *Predictor) prefetchCrosses(key uint32, terms []term, factor float64) {
	most := float32(factor / p.least)
	for i := range terms {
		if t := &terms[i]; t.precision <= most {
			p.model.Weights.prefetch(t.key + key)
		}
	}
}

// armTerms returns the terms of one of an arm's features. They are valid until the next call.
func (p *Predictor) armTerms(field *Field, value float64) []term {
	if field.Key.Numeric() {
		p.scratch = appendNumber(p.scratch[:0], mix(field.key(), 0), field.rank(value))
	} else {
		p.scratch = append(p.scratch[:0], term{key: mix(field.key(), uint32(value)), x: 1, kind: category})
	}
	return p.scratch
}

// partners returns the request's terms that one of an arm's is crossed with. A category has none until it has been
// seen, so ids that never repeat cost one weight each.
func (p *Predictor) partners(t *term) []term {
	switch {
	case t.kind == slope:
		return p.terms[:p.singles]
	case t.kind == category && p.amending && p.model.Weights.get(successKey(t.key)) != 0,
		t.kind == category && !p.amending && p.model.Weights.get(t.key) != 0:
		return p.terms
	}
	return nil
}

// own returns the sum of the terms that an arm has a part in.
func (p *Predictor) own(arm []feature.Feature) (sum gaussian, parts spread) {
	for _, f := range arm {
		field := p.field(f.Key)
		if field == nil {
			continue
		}
		for _, t := range p.armTerms(field, f.Value) {
			known := &p.sums[uint8(t.key)]
			if known.key != t.key || known.request != p.request {
				*known = p.sum(field, &t)
			}
			sum.add(known.gaussian, float64(t.x))
			parts.explored += float64(t.x*t.x) * known.explored
			parts.alone += float64(t.x*t.x) * known.alone
		}
	}
	return sum, parts
}

// sum returns what one of an arm's terms adds, alone and crossed. Independent weights overstate their sum's variance,
// so little of that is explored. But an arm with few successes may be the best in some corner that its failures say
// nothing of, so more of its crosses' variance is, if that is large enough to hide such a corner.
func (p *Predictor) sum(field *Field, t *term) armSum {
	m := p.model
	sum := armSum{key: t.key, request: p.request, gaussian: p.weight(t.key, 1/m.alonePrior(field, t.kind))}
	sum.explored, sum.alone = square(aloneExploration)*sum.variance, sum.variance
	if partners := p.partners(t); len(partners) > 0 {
		crosses := p.cross(t.key, partners, m.crossedPrior(field))
		successes := float64(m.Weights.get(successKey(t.key)).precision()) / m.Unit
		sum.add(crosses, 1)
		young := youngExploration / (1 + successes/youth) * crosses.variance / (1 + crosses.variance)
		sum.explored += square(exploration+young) * crosses.variance
	}
	return sum
}

// Predict values a candidate.
func (p *Predictor) Predict(arm []feature.Feature) Prediction {
	m := p.model
	own, parts := p.own(arm)
	chance, flatness := gaussian{p.shared.mean + own.mean, p.shared.variance + own.variance}.chance(m.offset(arm))
	slope := m.Range.width() * chance * (1 - chance) * flatness
	return Prediction{m.Range.reward(chance), slope * slope * parts.explored, slope * slope * parts.alone}
}

// Correct returns what the features add to a candidate's score, in its own unit, as far as they have proved right.
func (p *Predictor) Correct(arm []feature.Feature) (correction, variance float64) {
	m := p.model
	worth := m.ScoreWorth()
	predicted, plain := p.Predict(arm), m.Range.reward(logistic(m.offset(arm)))
	return m.Accuracy.trust() * (predicted.Mean - plain) / worth, predicted.Variance / (worth * worth)
}

// chance returns the mean of the logistic function of a logit, by MacKay's approximation (1992):
//
//	logistic(offset + flatness × mean),   flatness = 1 / sqrt(1 + π variance / 8)
//
// The offset is not flattened, so a model that knows nothing predicts just what it starts from.
func (g gaussian) chance(offset float64) (chance, flatness float64) {
	flatness = 1 / math.Sqrt(1+math.Pi/8*g.variance)
	return logistic(offset + flatness*g.mean), flatness
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-min(max(x, -30), 30))) }

func logit(p float64) float64 { return math.Log(p / (1 - p)) }
