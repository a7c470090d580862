\ ALLOCATE and FREE of small blocks, from the task's own lists. runtime/heap/ refills and trims those.
\
\ Each 16 bytes of the heap have a tag: the class of the small block that starts there, plus 128 while
\ that is on a list. Programs overrun blocks and free them twice, so no link is used before its tag is seen.

\ Internal: the largest block that has a class.
16384 constant (largest-small)

\ Internal: how much more the lists may hold, then for each class its first free block and its size.
1552 user-buffer: (free-lists)

\ Internal: the list of a class.
: (free-list) ( class -- addr ) 4 lshift (free-lists) + ;

\ Internal: the class for a size. There is one for each 16 bytes up to 1024, then eight for each doubling.
: (class) ( u -- class )
    dup 1024 u<= if 1 max 15 + 4 rshift else 1- dup log2 3 - tuck rshift swap 8 * + 1+ then ;

\ Internal: the address of an address's tag. One that is not aligned, or not in the heap, has one that is zero.
: (tag) ( addr1 -- addr2 ) (heap-start) @ - 4 ror (heap-granules) @ umin (heap-tags) @ + ;

\ Internal: what ALLOCATE gives for a block, or for zero.
: (allocated) ( addr -- addr ior ) dup 0= -59 and ;

\ Internal: ALLOCATE from a class whose list is empty or overwritten.
: (allocate-refilling) ( class -- addr ior ) (free-lists) (refill-list) (allocated) ; seldom

\ Reserve u bytes on the heap.
: allocate ( u -- addr ior )
    dup (largest-small) u> if (allocate-pages) (allocated) exit then
    (class) dup (free-list) dup @ dup (tag) { class list block tag }
    tag c@ class 128 + <> if class (allocate-refilling) exit then
    block @ list !  list cell+ @ (free-lists) +!  class tag c!  block 0 ;

\ Internal: is this the tag of a small block in use?
: (small?) ( tag -- flag ) 1- 127 u< ;

\ Internal: FREE what is no small block.
: (free-other) ( addr -- ior ) dup if (free-pages) then ; seldom

\ Internal: hand back the lists, which have grown too long with this block.
: (trim) ( addr -- ) (free-lists) (trim-lists) drop ; seldom

\ Give a block back to the heap. Zero is ignored.
: free ( addr -- ior )
    dup (tag) dup c@ { block tag class }
    class (small?) 0= if block (free-other) exit then
    class (free-list) { list }
    list @  (free-lists) @ list cell+ @ - { rest room }
    rest block !  class 128 + tag c!  block list !  room (free-lists) !
    room 0< if block (trim) then 0 ;

\ Internal: move the first u1 bytes of a block to a new one of u2 bytes.
: (relocate) ( addr1 u1 u2 -- addr2 ior )
    { old used size } size allocate if drop old -61 exit then
    old over used size umin move  old free ;

\ Internal: RESIZE what is no small block.
: (resize-other) ( addr1 u -- addr2 ior )
    { old size } old 0= if size allocate 0<> -61 and exit then
    old (capacity) 0= if old -61 exit then
    size (largest-small) u<= if old size size (relocate) exit then
    old size (resize-pages) ?dup if 0 else old -61 then ;

\ Internal: the size for a small block that grows to u1 from u2. Growing by half keeps the copying linear.
: (with-room) ( u1 u2 -- u3 ) dup 2/ + (largest-small) umin umax ;

\ Give a block, or zero for none, the size u.
: resize ( addr1 u -- addr2 ior )
    over (tag) c@ { old size class }
    class (small?) 0= if old size (resize-other) exit then
    class (free-list) cell+ @ { capacity }
    size capacity u> if old capacity size capacity (with-room) (relocate) exit then
    size 4 * capacity u< size (class) class <> and if old capacity size (relocate) exit then
    (heap-wiping) @ if old capacity size /string erase then  old 0 ;
