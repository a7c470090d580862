\ Writes FILE.gz for each FILE, or with -d prints what each holds, using zlib.
\     pathforth build examples/gzip.fs -o fgzip;  ./fgzip notes.txt;  ./fgzip -d notes.txt.gz

library: libz.so.1
typedef: struct gzFile_s *gzFile;
extern: gzFile gzopen(const char *path, const char *mode);
extern: int gzread(gzFile file, void *buffer, unsigned length);
extern: int gzwrite(gzFile file, const void *buffer, unsigned length);
extern: int gzclose(gzFile file);

65536 constant /chunk
/chunk buffer: chunk

: open-gz ( addr u mode -- gz )
    >r s\" \z" s+ drop  dup r> gzopen  swap free throw  dup 0= abort" cannot open the compressed file" ;

: close-gz ( gz -- )  gzclose abort" the compressed file is incomplete" ;

: compress ( addr u -- )
    2dup r/o open-file throw  -rot s" .gz" s+ 2dup z" wb" open-gz  -rot drop free throw  {: file gz :}
    begin  chunk /chunk file read-file throw  ?dup while
        gz chunk rot gzwrite 0= abort" cannot write the compressed file"
    repeat
    gz close-gz  file close-file throw ;

: expand ( addr u -- )
    z" rb" open-gz {: gz :}
    begin  gz chunk /chunk gzread  dup 0> while  chunk swap type  repeat
    abort" the compressed file is damaged"  gz close-gz ;

: main ( -- )
    1 arg s" -d" str= if  shift-args ['] expand  else  ['] compress  then  {: action :}
    begin  next-arg dup while  action execute  repeat 2drop ;
