\ ALLOCATE, FREE and RESIZE, also when the program misuses them.
: new ( u -- addr ) allocate throw ;
: holds? ( addr u c -- flag ) skip nip 0= ;

t{ here free 8 free 0 free -> -60 -60 0 }t
t{ 0 new 0 new <> 1 new 15 and -> true 0 }t
t{ -1 allocate nip 1 62 lshift allocate nip 1 40 lshift allocate nip -> -59 -59 -59 }t
t{ 0 10 resize throw free -> 0 }t
t{ here 10 resize -> here -61 }t

: twice ( u -- ior1 ior2 ior3 ) new dup free over free rot 8 resize nip ;
t{ 24 twice 5000 twice 50000000 twice -> 0 -60 -61 0 -60 -61 0 -60 -61 }t
t{ 100 new dup 16 + free over 1+ free rot free -> -60 -60 0 }t
t{ 100 new dup -1 resize rot third = rot free -> -61 true 0 }t

\ A freed block that is overwritten cannot lead to one in use.
40 new constant kept
t{ 40 new dup free throw kept swap ! 40 new kept = 40 new kept = -> false false }t
t{ 40 new dup free throw -1 swap ! 40 new free 40 new free -> 0 0 }t
t{ 5000 new 5000 new over 9000 -1 fill free swap free 9000 new free -> 0 0 0 }t
t{ 16 new 1 40 lshift ' erase catch nip nip -> -9 }t

\ A large block loses its pages when it is freed.
t{ 100000000 new dup 50000000 + dup on swap free throw @ -> 0 }t

\ Small blocks that have all been freed make room for those of another size.
: chain ( n u -- addr ) 0 rot 0 do over new tuck ! loop nip ;
: unchain ( addr -- highest ) 0 swap begin dup while tuck umax swap dup @ swap free throw repeat drop ;
: phases ( -- addr ) 0 50 10 do 8000000 i 16 * / i 16 * chain unchain umax loop ;
t{ 80000 100 chain unchain phases swap - 120000000 < -> true }t

\ Blocks of all sizes keep their bytes while others come and go.
64 constant slots
create blocks slots 2* cells allot  blocks slots 2* cells erase
: any-size ( -- u ) 1 20 random lshift random ;
: churn {: slot -- intact :}
    blocks slot 2* th {: block :}  block 2@ slot holds?
    2 random if block free-mem-var then
    block 2@ any-size {: old old-size size :}  old size resize throw size block 2!
    block 2@ old-size min slot holds? and  block 2@ slot fill ;
: churned ( -- intact ) 1 seed! true 1500 0 do slots random churn and loop ;
t{ churned -> true }t

t{ s" ab" save-mem 2 extend-mem rot s" cd" rot swap move s" abcd" str= -> true }t
t{ s" ab" save-mem-dict over + here = swap c@ -> true 'a' }t

\ Each size has a block of its own that holds it, and small blocks that were freed serve other sizes.
: fits? ( u -- flag ) dup new over new { size first second }
    first size 1 fill  second size 2 fill  first size 1 holds?  first free second free or 0= and ;
: all-fit? ( -- flag ) true 20000 0 do i fits? and 13 +loop ;
t{ all-fit? -> true }t
: highest { size -- addr } 0 0 8000000 size / 0 do size new tuck max -rot tuck ! swap loop
    swap begin ?dup while dup @ swap free throw repeat ;
t{ 32 highest 48 highest 64 highest 2000 highest 16 highest max max max swap - 8000000 < -> true }t
