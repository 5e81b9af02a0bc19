"""The papers that a study's methods may cite, by the short name that a definition gives them."""

REFERENCES = {
    "Barreira 2012": "Barreira TV, Katzmarzyk PT, Johnson WD, Tudor-Locke C. Cadence patterns and "
    "peak cadence in US children and adolescents: NHANES, 2005-2006. Med Sci Sports Exerc "
    "2012;44:1721-7.",
    "Choi 2011": "Choi L, Liu Z, Matthews CE, Buchowski MS. Validation of accelerometer wear and "
    "nonwear time classification algorithm. Med Sci Sports Exerc 2011;43:357-64.",
    "Cornelissen 2014": "Cornelissen G. Cosinor-based rhythmometry. Theor Biol Med Model "
    "2014;11:16.",
    "Di 2017": "Di J, Leroux A, Urbanek J, et al. Patterns of sedentary and active time "
    "accumulation are associated with mortality in US adults: the NHANES study. bioRxiv "
    "2017;182337.",
    "Healy 2008": "Healy GN, Dunstan DW, Salmon J, et al. Breaks in sedentary time: beneficial "
    "associations with metabolic risk. Diabetes Care 2008;31:661-6.",
    "Phillips 2017": "Phillips AJK, Clerx WM, O'Brien CS, et al. Irregular sleep/wake patterns are "
    "associated with poorer academic performance and delayed circadian and sleep/wake timing. "
    "Sci Rep 2017;7:3216.",
    "Seabold 2010": "Seabold S, Perktold J. Statsmodels: econometric and statistical modeling with "
    "Python. Proceedings of the 9th Python in Science Conference 2010:92-6.",
    "Troiano 2008": "Troiano RP, Berrigan D, Dodd KW, et al. Physical activity in the United "
    "States measured by accelerometer. Med Sci Sports Exerc 2008;40:181-8.",
    "Tudor-Locke 2011": "Tudor-Locke C, Camhi SM, Leonardi C, et al. Patterns of adult stepping "
    "cadence in the 2005-2006 NHANES. Prev Med 2011;53:178-81.",
    "Tudor-Locke 2012": "Tudor-Locke C, Brashear M, Katzmarzyk PT, Johnson WD. Peak stepping "
    "cadence in free-living adults: 2005-2006 NHANES. J Phys Act Health 2012;9:1125-9.",
    "Tudor-Locke 2021": "Tudor-Locke C, Mora-Gonzalez J, Ducharme SW, et al. Walking cadence "
    "(steps/min) and intensity in 61-85-year-old adults: the CADENCE-Adults study. Int J Behav "
    "Nutr Phys Act 2021. doi:10.1186/s12966-021-01199-4.",
    "Van Someren 1999": "Van Someren EJW, Swaab DF, Colenda CC, et al. Bright light therapy: "
    "improved sensitivity to its effects on rest-activity rhythms in Alzheimer patients by "
    "application of nonparametric methods. Chronobiol Int 1999;16:505-18.",
    "Vickers 2001": "Vickers AJ, Altman DG. Analysing controlled trials with baseline and follow "
    "up measurements. BMJ 2001;323:1123-4.",
}
