\ The bits of x1 where the mask has ones, and those of x2 elsewhere.
: mux ( x1 x2 mask -- x ) >r tuck xor r> and xor ;

\ x1 unless the flag is zero, else x2.
: select ( x1 x2 flag -- x ) 0<> mux ;

\ The least power of two that is at least u1.
: >pow2 ( u1 -- u2 ) 1- log2 1+ dup 64 < negate swap lshift ;

\ Rotate the low 16 bits left by n, and clear the others.
: wrol ( u1 n -- u2 ) swap $FFFF and $10001 * swap lrol $FFFF and ;

\ Rotate the low 16 bits right by n, and clear the others.
: wror ( u1 n -- u2 ) negate wrol ;

\ Divide, rounding down.
: /modf ( n1 n2 -- remainder quotient ) /mod ;

\ The quotient, rounded down.
: /f ( n1 n2 -- n ) / ;

\ The remainder, with the sign of n2.
: modf ( n1 n2 -- n ) mod ;

\ Multiply to a double, then divide, rounding down.
: */modf ( n1 n2 n3 -- remainder quotient ) */mod ;

\ Scale n1 by n2 over n3, rounding down.
: */f ( n1 n2 n3 -- n ) */ ;

\ Divide, rounding toward zero.
: /mods ( n1 n2 -- remainder quotient ) >r s>d r> sm/rem ;

\ The quotient, rounded toward zero.
: /s ( n1 n2 -- n ) /mods nip ;

\ The remainder, with the sign of n1.
: mods ( n1 n2 -- n ) /mods drop ;

\ Multiply to a double, then divide, rounding toward zero.
: */mods ( n1 n2 n3 -- remainder quotient ) >r m* r> sm/rem ;

\ Scale n1 by n2 over n3, rounding toward zero.
: */s ( n1 n2 n3 -- n ) */mods nip ;

\ Multiply to a double, then divide, unsigned.
: u*/mod ( u1 u2 u3 -- remainder quotient ) >r um* r> um/mod ;

\ Scale u1 by u2 over u3, unsigned.
: u*/ ( u1 u2 u3 -- u ) u*/mod nip ;

\ Internal: the state of the generator.
variable (seed)

\ Internal: true once that has a value.
variable (seeded)

\ Start the sequence of random numbers that x stands for.
: seed! ( x -- ) (seed) ! (seeded) on ;

\ Start a sequence of random numbers that no other run has.
: seed-init ( -- ) (entropy) seed! ;

\ The variable that holds the state of RND. Unless it is set, each run has another sequence.
: seed ( -- addr ) (seeded) @ 0= if seed-init then (seed) ;

\ A random cell, by the SplitMix64 method. It is not fit for secrets.
: rnd ( -- x )
    seed dup @ $9E3779B97F4A7C15 + dup rot !
    dup 30 rshift xor $BF58476D1CE4E5B9 * dup 27 rshift xor $94D049BB133111EB * dup 31 rshift xor ;

\ A random number from zero up to, but not at, u1.
: random ( u1 -- u2 ) rnd um* nip ;
