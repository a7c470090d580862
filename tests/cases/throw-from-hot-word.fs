\ A word that takes its argument in a register leaves it on the stack when it throws.
: count-down 1- dup 0> if recurse else 999 throw -222 then ;
: attempt 3 4 5 10 ['] count-down catch ;
: warm 3000 0 do attempt 2drop 2drop drop loop ;
warm attempt .s cr
bye
