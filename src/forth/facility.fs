\ Internal: start a terminal control sequence.
: (csi) ( -- ) 27 emit '[' emit ;

\ Internal: print a number in decimal, without a space.
: (parameter) ( n -- ) base @ swap decimal 0 .r base ! ;

\ Move the cursor to a column and a row, counted from zero.
: at-xy ( column row -- ) (csi) 1+ (parameter) ';' emit 1+ (parameter) 'H' emit ;

\ Clear the screen, and move the cursor to its top left.
: page ( -- ) (csi) ." 2J" 0 0 at-xy ;

\ Internal: room for what the kernel or the C library tells.
144 user-buffer: (answer)

\ The size of the terminal; 24 by 80 without one.
: form ( -- rows columns )
    (answer) off  (start-streams)
    (stdout) stream.watched @ if 1 (os) TIOCGWINSZ (answer) (os) SYS_ioctl (kernel3) drop then
    (answer) w@ (answer) 2 + w@ 2dup * 0= if 2drop 24 80 then ;

\ The height of the terminal.
: rows ( -- u ) form drop ;

\ The width of the terminal.
: cols ( -- u ) form nip ;

\ Sound the terminal's bell.
: bell ( -- ) #bell emit ;

\ Wait for ud nanoseconds.
: ns ( ud -- )
    (flush-output) 2dup d0<= if 2drop exit then
    -1 1 rshift 0 dmin drop (nanoseconds) dup 0 (os) SYS_nanosleep (kernel3) drop ;

\ Wait for u milliseconds.
: ms ( u -- ) 1000000 um* ns ;

\ Nanoseconds since 1970.
: ntime ( -- ud ) (now) 0 ;

\ Internal: the microseconds in a `struct timeval`.
: (microseconds) ( addr -- d ) 2@ 1000000 * + 0 ;

\ Microseconds of processor time in the program and in the kernel.
: cputime ( -- d1 d2 )
    (os) RUSAGE_SELF (answer) 0 (os) SYS_getrusage (kernel3) drop  (answer) (microseconds) (answer) 16 + (microseconds) ;

\ The local time.
: time&date ( -- second minute hour day month year )
    (answer) (local-time) throw  (answer) 2@ swap (answer) 16 + 2@ swap (answer) 32 + 2@ swap ;

\ Microseconds since 1970.
: utime ( -- ud ) ntime drop 1000 u/ 0 ;

\ The line terminator.
: newline ( -- addr u ) s\" \n" ;

\ The character that ends input at a terminal.
4 constant #eof

\ The bell character.
7 constant #bell

\ The backspace character.
8 constant #bs

\ The tab character.
9 constant #tab

\ The line feed character.
10 constant #lf

\ The form feed character.
12 constant #ff

\ The carriage return character.
13 constant #cr

\ The escape character.
27 constant #esc

\ The delete character.
127 constant #del

\ Internal: move the cursor by n, with one letter for each direction.
: (step) ( n back forward -- ) rot ?dup if (csi) dup abs (parameter) 0< select emit else 2drop then ;

\ Move the cursor right and down.
: at-deltaxy ( columns rows -- ) 'A' 'B' (step) 'D' 'C' (step) ;

\ Print spaces as wide as a string, keeping its tabs.
: typewhite ( addr u -- ) bounds ?do #tab bl i c@ #tab = select emit loop ;
