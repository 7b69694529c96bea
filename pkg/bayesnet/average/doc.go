// Package average averages over the Bayesian networks in which each variable
// takes its parents from a few candidates (Friedman and Koller, 2003). It gives
// each pair's probability of being linked in either direction, and of sharing a
// child.
//
// Given an order of the variables, in which parents come before their children,
// each variable's parents can be summed over by themselves. So Markov chains
// need only move among orders, and the average over networks is exact within
// each.
//
// A [Scorer] describes each variable's [Family] of candidates. A [Model] then
// runs rounds: it states the priors as a [Round], whose parts any machine can
// run, and it learns better priors from the chains' [Outcome] and from each [Check]
// of the likeliest network. The last round gives the [Posterior]. Only a Scorer
// reads the data. Package plearn chooses the candidates and drives these steps;
// use this package directly only to do that in another way.
package average
