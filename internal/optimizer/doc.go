// Package optimizer learns how to maximise sum_t f_t(x_t) + T r(mean of x_t) under budgets.
//
// It follows Zuo, Wang and Tang, "Regularized Online DR-Submodular Optimization" (UAI 2023), and
// adds a paced learner; docs/algorithms.md has the methods. The package does no I/O, and takes its
// randomness from the caller, so equal inputs give equal decisions. An arm is an index into dense
// vectors. Fields with a msg tag are stored: their numbers and meanings are a file format.
package optimizer
