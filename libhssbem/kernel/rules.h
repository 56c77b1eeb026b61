/* Quadrature rules on a triangle and on its edge. */
#ifndef HSB_KERNEL_RULES_H
#define HSB_KERNEL_RULES_H

#include "base/vec3.h"

enum { RULE_POINTS = 16, SHORT_RULE_POINTS = 7 };

/* Points are given by the values of the three hat functions. The weights add up to 1. */
typedef struct quadrature_rule {
    double hats[3][RULE_POINTS];
    double weights[RULE_POINTS];
} quadrature_rule;

/* Radon's rule of degree 5. It has only SHORT_RULE_POINTS points, of which the first is the centroid. */
extern const quadrature_rule hsb_short_rule;
/* Dunavant's rule of degree 8. */
extern const quadrature_rule hsb_triangle_rule;
/* Gauss and Legendre's rule on the edge from the first corner to the second. */
extern const quadrature_rule hsb_edge_rule;
/* The edge's rule after the substitution t = u^4, for a logarithm at the first corner. */
extern const quadrature_rule hsb_graded_edge_rule;

static inline vec3 rule_hats(const quadrature_rule *rule, unsigned point)
{
    return (vec3){rule->hats[0][point], rule->hats[1][point], rule->hats[2][point]};
}

#endif
