\ Printing numbers with . and D. and with pictured output.

: pictured ( n -- u ) dup abs 0 <# #s rot sign #> nip ;

: main ( -- n )
    0 600000 0 do i 7919 * dup . dup negate 12 .r dup i d. pictured + loop ;

main 5859685 <> throw
