\ One definition of each shape that SEE has to recover.
variable v  3 value count#  defer hook  10 constant ten
: sign-of ( n -- n' ) dup 0< if drop -1 else 0> if 1 else 0 then then ;
: loops 0 ?do i ten = if leave then 5 0 do j . 2 +loop loop 3 for i . next ;
: search begin dup while dup @ 5 <> while cell+ repeat drop true else drop false then ;
: spin begin 1- dup 0= until begin v @ ?exit again ;
: choose case 1 of ." one" endof 2 of s" two" type endof dup 9 > ?of drop s\" a\tb" type endof ." other" endcase ;
: data ?dup if to count# else 1 +to count# then count# $FF and v ! ['] dup is hook hook [char] a emit c" hi" drop ;
: guard ?dup 0= if exit then 0< abort" negative" 4 pick 3 roll 1.5e f. 12. d. ;
: mean {: a b | sum -- n :} a b + to sum sum 2/ ;
: array create cells allot does> swap cells + ;
5 array five
: twice postpone dup postpone + ; immediate
: unless postpone 0= postpone if ; immediate
: macros twice unless 1 . then [: 1+ ;] execute dup if 1- recurse then ;
: tangled ahead begin 1+ [ 1 cs-roll ] then dup 9 > until ;
: lookup dup 0< if drop false else cells v + @ true then ;
' sign-of is hook
: pairs ( d -- ) 2>r 2r@ d. 2r> 2drop 10 0 +do i 3 = ?leave loop 0 9 -do 1 -loop ;
: scale { f: r n -- } r n s>f f* ;
: collatz case dup 1 = ?of endof dup 1 and ?of 3 * 1+ contof 2/ next-case ;
