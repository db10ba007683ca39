/* Starts every file that holds seeded faults. It is valid from C89 to C++23, and includes nothing, because the file
   may set feature macros of its own. */
#ifdef __cplusplus
extern "C" {
#endif

#ifndef PALM_ON
#ifdef __cplusplus
#define PALM_BOOL bool
#define PALM_ASK(call) (!__builtin_is_constant_evaluated() && (call))
#else
#define PALM_BOOL _Bool
#define PALM_ASK(call) (call)
#endif
#define PALM_ON(number) PALM_ASK(palm_mutant(number))
#endif

__extension__ __attribute__((__nothrow__, __visibility__("default"))) PALM_BOOL palm_mutant(int);

/* A condition stands between PALM_NOTE and PALM_NOTED. As a macro's argument it would lose its line numbers. */
#if !defined(PALM_NOTE) && !defined(PALM_NOTED_CONDITIONS)
#define PALM_NOTE(number)
#define PALM_NOTED
#elif !defined(PALM_NOTE)
__extension__ __attribute__((__nothrow__, __visibility__("default"))) PALM_BOOL palm_decide(int, PALM_BOOL);
#if defined(__cplusplus) && __cplusplus >= 201103L
constexpr bool palm_note(int palm_number, bool palm_holds) noexcept {
  return __builtin_is_constant_evaluated() ? palm_holds : palm_decide(palm_number, palm_holds);
}
#define PALM_NOTE(number) palm_note(number,
#else
#define PALM_NOTE(number) palm_decide(number,
#endif
#define PALM_NOTED )
#endif

/* PALM_ASSERTED follows an assertion, so one that throws or returns when it fails never gets there. */
#if !defined(PALM_ASSERTED) && !defined(PALM_NOTED_CONDITIONS)
#define PALM_ASSERTED(number, holds)
#elif !defined(PALM_ASSERTED)
__extension__ __attribute__((__nothrow__, __visibility__("default"))) PALM_BOOL palm_asserting(void);
__attribute__((__nothrow__, __visibility__("default"))) void palm_assertion_failed(int);
#define PALM_ASSERTED(number, holds)                                                                                   \
  if (PALM_ASK(palm_asserting()) && !(holds))                                                                          \
    palm_assertion_failed(number);
#endif

#if !defined(PALM_EXTERNAL_MUTANT_SWITCH) && !defined(PALM_DEFAULT_MUTANT_SWITCH)
#define PALM_DEFAULT_MUTANT_SWITCH
char *palm_getenv(const char *) __asm__("getenv");
int palm_atoi(const char *) __asm__("atoi");
void *palm_fopen(const char *, const char *) __asm__("fopen");
int palm_fprintf(void *, const char *, ...) __asm__("fprintf");
int palm_fclose(void *) __asm__("fclose");
int *palm_errno(void) __asm__("__errno_location");

__extension__ __attribute__((__nothrow__, __weak__, __no_profile_instrument_function__)) PALM_BOOL
palm_mutant(int palm_number) {
  static unsigned char palm_reached[65536];
  static int palm_chosen;
  if (!palm_reached[palm_number & 65535]) {
    const int palm_saved_errno = *palm_errno();
    const char *palm_switch = palm_getenv("PALM_MUTANT");
    const char *palm_path = palm_getenv("PALM_MUTANT_LOG");
    void *palm_log;
    palm_chosen = palm_switch ? palm_atoi(palm_switch) : 0;
    palm_reached[palm_number & 65535] = 1;
    palm_log = palm_path ? palm_fopen(palm_path, "a") : 0;
    if (palm_log) {
      palm_fprintf(palm_log, "%d\n", palm_number);
      palm_fclose(palm_log);
    }
    *palm_errno() = palm_saved_errno;
  }
  return palm_number == palm_chosen;
}
#endif

#ifdef __cplusplus
}
#endif
