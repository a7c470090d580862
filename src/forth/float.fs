\ The number of items on the float stack.
: fdepth ( -- n ) fp@ fp0 @ swap - 3 arshift ;

\ Empty the float stack.
: fclearstack ( F: ... -- ) fp0 @ fp! ;

\ Is the float zero?
: f0= ( -- flag ) ( F: r -- ) 0e f= ;

\ Is the float other than zero?
: f0<> ( -- flag ) ( F: r -- ) 0e f<> ;

\ Is the float negative?
: f0< ( -- flag ) ( F: r -- ) 0e f< ;

\ Is the float positive?
: f0> ( -- flag ) ( F: r -- ) 0e f> ;

\ Is the float zero or negative?
: f0<= ( -- flag ) ( F: r -- ) 0e f<= ;

\ Is the float zero or positive?
: f0>= ( -- flag ) ( F: r -- ) 0e f>= ;

\ Convert a double to the nearest float.
: d>f ( d -- ) ( F: -- r ) over 63 arshift over = if drop s>f else (d>bits) (bits>f) then ;

\ Convert a float to a double, rounding toward zero.
: f>d ( -- d ) ( F: r -- ) fdup fabs 9e18 f< if f>s s>d else (f>bits) (bits>d) (results) @ then ;

\ The ratio of a circle to its diameter.
: pi ( F: -- r ) 3.141592653589793e ;

\ Positive infinity.
: infinity ( F: -- r ) 1e999 ;

\ Positive infinity.
: inf ( F: -- r ) 1e999 ;

\ Negative infinity.
: -infinity ( F: -- r ) -1e999 ;

\ Negative infinity.
: -inf ( F: -- r ) -1e999 ;

\ A float that is not a number.
: nan ( F: -- r ) [ 0e 0e f/ fabs ] fliteral ;

\ Double a float.
: f2* ( F: r1 -- r2 ) fdup f+ ;

\ Halve a float.
: f2/ ( F: r1 -- r2 ) 0.5e f* ;

\ The reciprocal.
: 1/f ( F: r1 -- r2 ) 1e fswap f/ ;

\ The square.
: f**2 ( F: r1 -- r2 ) fdup f* ;

\ The remainder of r1 over r2, with the sign of r2.
: fmod ( F: r1 r2 -- r3 ) fover fover f/ floor f* f- ;

\ The remainder of r1 over r2, with the sign of r1.
: frem ( F: r1 r2 -- r3 ) fover fover f/ ftrunc f* f- ;

\ Multiply a float by a cell.
: fm* ( n -- ) ( F: r1 -- r2 ) s>f f* ;

\ Divide a float by a cell.
: fm/ ( n -- ) ( F: r1 -- r2 ) s>f f/ ;

\ Scale a float by n1 over n2.
: fm*/ ( n1 n2 -- ) ( F: r1 -- r2 ) swap fm* fm/ ;

\ Do r1 and r2 differ by less than r3?
: f~abs ( -- flag ) ( F: r1 r2 r3 -- ) f-rot f- fabs f> ;

\ Do r1 and r2 differ by less than r3 times the sum of their magnitudes?
: f~rel ( -- flag ) ( F: r1 r2 r3 -- ) fthird fabs fthird fabs f+ f* f~abs ;

\ As F~ABS if r3 is positive, as F~REL if it is negative; if it is zero, are their bits the same?
: f~ ( -- flag ) ( F: r1 r2 r3 -- )
    fdup f0= if fdrop (f>bits) (f>bits) = exit then
    fdup f0< if fnegate f~rel else f~abs then ;

\ Copy the fourth float.
: ffourth ( F: r1 r2 r3 r4 -- r1 r2 r3 r4 r1 ) {: f: top :} fthird top fswap ;

\ Add to the float at addr.
: f+! ( addr -- ) ( F: r -- ) dup f@ f+ f! ;

\ Append a float to data space.
: f, ( F: r -- ) here 8 allot f! ;

\ Define a variable for a float, which holds zero.
: fvariable ( "name" -- ) variable ;

\ Fetch a double-precision float.
: df@ ( addr -- ) ( F: -- r ) f@ ;

\ Store a double-precision float.
: df! ( addr -- ) ( F: r -- ) f! ;

\ The bytes in a float.
8 constant float

\ The floats in n1 bytes.
: float/ ( n1 -- n2 ) 3 arshift ;

\ Round up to the boundary of a float.
: faligned ( addr1 -- addr2 ) aligned ;

\ Bring HERE to the boundary of a float.
: falign ( -- ) align ;

\ Round up to the boundary of a double-precision float.
: dfaligned ( addr1 -- addr2 ) aligned ;

\ Bring HERE to the boundary of a double-precision float.
: dfalign ( -- ) align ;

\ The bytes in n1 double-precision floats.
: dfloats ( n1 -- n2 ) 8 * ;

\ Step forward one double-precision float.
: dfloat+ ( addr1 -- addr2 ) 8 + ;

\ Round up to the boundary of a single-precision float.
: sfaligned ( addr1 -- addr2 ) laligned ;

\ Bring HERE to the boundary of a single-precision float.
: sfalign ( -- ) lalign ;

\ The bytes in n1 single-precision floats.
: sfloats ( n1 -- n2 ) 4 * ;

\ Step forward one single-precision float.
: sfloat+ ( addr1 -- addr2 ) 4 + ;

\ The dot product of two vectors of u floats, each with its stride in bytes.
: v* ( addr1 n1 addr2 n2 u -- ) ( F: -- r )
    { first n1 second n2 u } 0e u 0 ?do first f@ second f@ f* f+  n1 +to first  n2 +to second loop ;

\ Add r times the first vector of u floats to the second; each has its stride in bytes.
: faxpy ( addr1 n1 addr2 n2 u -- ) ( F: r -- )
    { from n1 dest n2 u f: r } u 0 ?do from f@ r f* dest f+!  n1 +to from  n2 +to dest loop ;

\ r1 with the sign of r2.
: fcopysign ( F: r1 r2 -- r3 ) (f>bits) (f>bits) swap $7FFFFFFFFFFFFFFF mux (bits>f) ;

\ The sine and the cosine.
: fsincos ( F: r1 -- r2 r3 ) (f>bits) (sine-and-cosine) (bits>f) (results) @ (bits>f) ;
