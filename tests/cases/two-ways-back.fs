\ Both ways out of the inner loop's test lead back to a loop's head, each with its own constant.
variable fuel  variable trace
: fixed ( x "name" -- ) create , does> @ ;
12 fixed twelve
: note ( x -- ) trace @ 31 * + trace ! ;
: more? ( -- flag ) fuel @ 0> dup if -1 fuel +! then ;
: w begin 0 more? while 1 while twelve 7 and 0 swap do drop note 1 2 -1 +loop d2* drop repeat then ;
: main 4 0 do 6 fuel ! ['] w catch . loop ;
11 22 33 44 main .s trace ? cr
bye
