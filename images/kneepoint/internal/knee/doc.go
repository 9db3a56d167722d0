// Package knee is the method, as pure functions. Judge gives a trial its verdict. Next chooses a trial from those
// before it, until Estimate can give the knee. The rest reads figures at the knee, and compares the sizes of a scale-out.
package knee
