\ The word whose lattice is docs/lattice.svg.
: mix ( a b c -- n ) rot over + -rot 3 * swap 1+ xor * ;
