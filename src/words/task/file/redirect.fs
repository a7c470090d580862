\ Run xt, and append its output to a string variable.
: $exec ( i*x xt $addr -- j*x ) >r >string-execute 2dup r> $+! drop free throw ;

\ Internal: the strings that $TMP uses in turn.
128 buffer: (temporaries)

\ Internal: how often $TMP has run.
variable (temporary#)

\ Run xt, and give its output, which lasts until $TMP has run sixteen more times.
: $tmp ( i*x xt -- j*x addr u )
    1 (temporary#) +! (temporaries) (temporary#) @ 15 and th dup >r dup $free $exec r> $@ ;
