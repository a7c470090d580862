\ Sines, logarithms and powers, which are the C library's.

: main ( -- n )
    0e 8000000 1 do i s>f 1e-6 f* fdup fsin fover fln f+ fover fexp f+ fswap 1.5e f** f+ f+ loop f>s ;

main 3062145257 <> throw
