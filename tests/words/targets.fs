\ An EXECUTE whose usual targets change while the word that has it is hot.
: fold ( x xt -- x2 ) 300 0 do i -rot dup >r execute r> loop drop ;
: phase ( xt -- x ) 0 swap 1000 0 do tuck fold swap loop drop ;
: adder ( n -- xt ) [{: n :}h + n + ;] ;
: counter create 0 , does> 1 swap +! nip ;
counter tally

t{ ' + phase -> 44850000 }t
t{ ' max phase -> 299 }t
t{ 1 adder phase 2 adder phase -> 45150000 45450000 }t
t{ ' xor phase -> 0 }t
t{ ' tally phase ' tally >body @ -> 0 300000 }t
t{ ' + phase -> 44850000 }t
t{ 0 ' phase catch nip -> -9 }t

\ A target that has been learnt, and then forgotten.
: each ( xt -- n ) 0 20000 0 do over execute + loop nip ;
marker forget-it  : first 1 ;
t{ ' first each -> 20000 }t
forget-it  marker forget-it  : second 2 3 drop ;
t{ ' second each -> 40000 }t
