/* Takes the name of a column apart into a unit, a space, an axis, and words that tell the quantity. */
#include "names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char *const vocabulary[] = {
    [MEANS_PLACE] = (" p pos position positions point points coord coords coordinate coordinates location world source "
                     "src rest from start before pre preop initial 0 1 "),
    [MEANS_TARGET] =
        (" t target targets tgt dst destination to end after post intraop new final seen deformed displaced "
         "moved 2 ' "),
    [MEANS_INDEX] = " index idx row unnamed no nr num number ",
    [MEANS_ID] = " id ids ",
    [MEANS_LABEL] = " label name landmark fiducial marker ",
    [MEANS_FACE] = " face faces facet facets triangle triangles tri element elements elem cell cells edge edges ",
    [MEANS_VERTEX] = " anchor anchors vertex vertices vert node nodes vid nid original ",
    [MEANS_DEFINED] = " defined ",
    [MEANS_UNIT] = " unit units ",
    [MEANS_SPACE] = " space system ",
    [MEANS_DISPLACEMENT] = " d u disp displ displacement displacements delta shift offset translation deformation ",
    [MEANS_FORCE] = " f force forces load loads rf reaction ",
    [MEANS_STIFFNESS] = " k stiffness spring ",
    [MEANS_OTHER] =
        (" n m j normal normals vel velocity speed acc acceleration rot rotation angle roll pitch yaw theta "
         "phi torque moment stress strain traction pressure voxel voxels vox pixel pixels ijk slice color "
         "colour red green blue time lat latitude longitude magnitude azimuth elevation "),
};

bool is_among(const char *word, size_t length, const char *list)
{
    for (; list != NULL && list[1] != '\0'; list = strchr(list + 1, ' ')) {
        if (strncasecmp(list + 1, word, length) == 0 && list[length + 1] == ' ') {
            return true;
        }
    }
    return false;
}

hssbem_space find_space(const char *word, size_t length)
{
    return is_among(word, length, " ras ")   ? HSSBEM_SPACE_RAS
           : is_among(word, length, " lps ") ? HSSBEM_SPACE_LPS
                                             : HSSBEM_SPACE_UNKNOWN;
}

static meaning word_meaning(const char *word, size_t length)
{
    for (meaning m = MEANS_PLACE; m <= MEANS_OTHER; m++) {
        if (is_among(word, length, vocabulary[m])) {
            return m;
        }
    }
    return length > 0 ? MEANS_UNKNOWN : MEANS_NOTHING;
}

/* Notes what stands in brackets, or a unit at the end, and takes it out of the name. */
static void take_unit(char *name, column *named)
{
    for (char *open = strpbrk(name, "(["); open != NULL; open = strpbrk(open + 1, "([")) {
        const size_t length = strcspn(open + 1, ")]");
        for (char *part = open + 1; part <= open + length; part++) {
            part += strspn(part, " ");
            part += strncmp(part, "in ", strlen("in ")) == 0 ? strlen("in ") : 0;
            const size_t size = strcspn(part, ",)]");
            const stated_unit unit = find_unit(part, size);
            if (find_space(part, size) == HSSBEM_SPACE_UNKNOWN && !is_among(part, size, " x y z 0 1 2 3 ")) {
                named->unit = is_stated(unit) ? unit : named->unit;
                named->has_unknown_unit |= !is_stated(unit) && size > 0 && !is_among(part, size, " units - ");
                memset(part, ' ', size);
            }
            part += size;
        }
    }
    for (char *gap = name; !is_stated(named->unit) && (gap = strpbrk(gap, " _,/.-")) != NULL; gap++) {
        named->unit = find_unit(gap + 1, strlen(gap + 1));
        named->has_unknown_unit |=
            is_among(gap + 1, strlen(gap + 1), " px mn nm ft km dm deg ") && !is_stated(named->unit);
        if (is_stated(named->unit)) {
            *gap = '\0';
        }
    }
}

/* Writes the words in lower case, with a space after each. They also end where the case rises or digits start. */
static void separate_words(const char *name, char *words)
{
    for (const unsigned char *at = (const unsigned char *)name; *at != '\0'; at++) {
        if (isalnum(*at) || *at > 127 || *at == '\'') {
            *words++ = (char)tolower(*at);
            const bool goes_on =
                isdigit(*at) ? isdigit(at[1]) : islower(at[1]) || at[1] > 127 || (isupper(*at) && isupper(at[1]));
            if (!goes_on) {
                *words++ = ' ';
            }
        }
    }
    *words = '\0';
}

/* Returns the letter in a word that is one of these axes, as in x, fx or dispx, or NULL. */
static const char *axis_in(const char *word, size_t length, const char *axes)
{
    if (*axes == 'r' && is_among(word, length, " right left anterior posterior superior inferior ")) {
        return word;
    }
    const char *const last = word + length - 1;
    const meaning prefix = word_meaning(word, length - 1);
    const bool may_lead = *axes == 'x' ? length == 2 || prefix != MEANS_UNKNOWN
                                       : length == 2 && (prefix == MEANS_DISPLACEMENT || prefix == MEANS_FORCE);
    if (strchr(axes, *last) != NULL && (length == 1 || (may_lead && word_meaning(word, length) == MEANS_UNKNOWN))) {
        return last;
    }
    return *axes == 'x' && length == 2 && strchr(axes, *word) != NULL ? word : NULL;
}

static const char *find_axis(const char *words)
{
    static const char *const alphabets[] = {"xyz", "rlapsi", "0123"};
    for (size_t a = 0; a < sizeof alphabets / sizeof *alphabets; a++) {
        for (const char *word = words; *word != '\0'; word = strchr(word, ' ') + 1) {
            const char *const axis = axis_in(word, strcspn(word, " "), alphabets[a]);
            if (axis != NULL) {
                return axis;
            }
        }
    }
    return NULL;
}

static meaning later_of(meaning a, meaning b)
{
    return a > b ? a : b;
}

column parse_name(const char *text)
{
    column named = {0};
    char name[MAX_NAME];
    char words[2 * MAX_NAME] = "";
    snprintf(named.text, sizeof named.text, "%.*s", MAX_NAME - 1, text);
    memcpy(name, named.text, sizeof name);
    take_unit(name, &named);
    separate_words(name, words);
    const char *const axis = find_axis(words);
    named.axis = (char)(axis != NULL ? *axis : 0);
    for (const char *word = words; *word != '\0'; word = strchr(word, ' ') + 1) {
        size_t length = strcspn(word, " ");
        if (find_space(word, length) != HSSBEM_SPACE_UNKNOWN) {
            named.space = find_space(word, length);
            continue;
        }
        named.alone = later_of(named.alone, word_meaning(word, length));
        const char *rest = word;
        if (axis != NULL && axis >= word && axis < word + length) {
            rest += axis == word;
            length = axis == word && length > 2 ? 0 : length - 1;
        }
        if (!is_among(rest, length, " in axis ")) {
            const meaning part = word_meaning(rest, length);
            named.in_vector = later_of(named.in_vector, part);
            strncat(named.stem, rest, length);
        }
    }
    /* The coordinates of a vertex or a marker are a place, and a vector of indices counts voxels. */
    if (named.in_vector >= MEANS_INDEX && named.in_vector <= MEANS_SPACE) {
        const bool is_target = strstr(named.stem, "target") != NULL;
        named.in_vector = named.in_vector == MEANS_INDEX ? MEANS_OTHER : is_target ? MEANS_TARGET : MEANS_PLACE;
    } else if (named.in_vector <= MEANS_UNKNOWN && named.unit.newtons > 0) {
        named.in_vector = MEANS_FORCE;
    }
    return named;
}
