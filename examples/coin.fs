\ Is a coin fair? Gives the chance of a result at least this uneven, using libm's lgamma and erfc.
\     pathforth examples/coin.fs -e 'main bye' 60 40

library: libm.so.6
extern: double lgamma(double x);
extern: double erfc(double x);

: ln-factorial ( u -- ) ( F: -- r )  1+ s>f lgamma ;

\ The chance of exactly k heads in n tosses.
: chance {: k n -- :} ( F: -- r )
    n ln-factorial  k ln-factorial f-  n k - ln-factorial f-  n s>f 2e fln f* f-  fexp ;

: exact {: heads tails -- :} ( F: -- r )
    0e  heads tails min 1+ 0 do  i heads tails + chance f+  loop  f2* 1e fmin ;

\ The normal approximation, corrected for continuity.
: approximate {: heads tails -- :} ( F: -- r )
    heads tails - abs 1- 0 max s>f  heads tails + 2* s>f fsqrt f/  erfc ;

: count-argument ( -- u )
    0. next-arg dup 0= >r >number nip nip r> or abort" usage: coin HEADS TAILS" ;

: main ( -- )
    count-argument count-argument  2dup + 0= abort" toss the coin first"
    4 set-precision
    ." exact p = " 2dup exact f. cr
    ." approximate p = " approximate f. cr ;
