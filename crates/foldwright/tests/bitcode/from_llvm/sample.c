// The source of the bitcode beside it: clang-N -g -O1 -c -emit-llvm -fdebug-compilation-dir=. sample.c
enum colour { RED = -1, BLUE = 5 };
struct node { struct node *next; long double weight; enum colour colour : 4; };
extern int weak __attribute__((weak));
static const char *const names[] = {"one", "two"};
int table[8];

int is_missing(void) { return (&weak == 0) + 2 * ((long)table & 4); }

const char *name(int index, struct node *node) {
  static void *const targets[] = {&&first, &&second};
  goto *targets[index & 1];
first:
  for (; node; node = node->next) node->weight *= 1.5L;
  return names[0];
second:
  __atomic_fetch_add(&table[3], index, __ATOMIC_ACQUIRE);
  return names[1];
}
