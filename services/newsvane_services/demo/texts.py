"""The demo's companies, outlets and wordings. All of them are invented; {} stands for a company."""

COMPANIES = {
    "Velmora Bank": "Finance",
    "Ostrevant Assurances": "Finance",
    "Korvexa": "Technology",
    "Pixelbeek": "Technology",
    "Lumivère": "Technology",
    "Brightwold": "Retail",
    "Maison Orvelle": "Retail",
    "Zandrik": "Industry",
    "Tessavaro Motors": "Industry",
    "Quillonde Pharma": "Industry",
    "Dunmarrow": "Transport",
    "Aerovesk": "Transport",
}

OUTLETS = {
    "ledger": ("The Harbour Ledger", "en"),
    "koerier": ("De Polderkoerier", "nl"),
    "vigie": ("La Vigie des Affaires", "fr"),
    "wire": ("Tidewell Wire", "en"),
    "beursbode": ("De Beursbode", "nl"),
    "comptoir": ("Le Comptoir Éco", "fr"),
}

PLACES = ("Rotterdam", "Lyon", "Gent", "Lille", "Utrecht", "Nantes", "Leeds", "Eindhoven", "Namur", "Boston")

GOOD = {
    "en": (
        "{} beats forecasts as quarterly profit rises {n}%",
        "{} wins {n} million euro contract in {place}",
        "{} raises its outlook on strong demand",
        "{} to create {n}0 jobs in {place}",
        "{} shares jump {n}% after record sales",
        "Analysts upgrade {} after a strong quarter",
    ),
    "nl": (
        "{} ziet winst met {n} procent stijgen",
        "{} haalt order van {n} miljoen euro binnen in {place}",
        "{} verhoogt verwachting na sterk kwartaal",
        "{} breidt uit in {place} en zoekt {n}0 nieuwe medewerkers",
        "Recordomzet voor {}, aandeel {n} procent hoger",
    ),
    "fr": (
        "{} : le bénéfice bondit de {n} %",
        "{} remporte un contrat de {n} millions d’euros à {place}",
        "{} relève ses objectifs après un trimestre record",
        "{} va créer {n}0 emplois à {place}",
        "{} s’envole de {n} % en Bourse après de bons résultats",
    ),
}

PLAIN = {
    "en": (
        "{} to hold its annual meeting in {place}",
        "{} names a new head for its {place} office",
        "What to expect from {} this quarter",
        "{} will present at a conference in {place}",
        "Five questions for the chief executive of {}",
    ),
    "nl": (
        "{} houdt jaarvergadering in {place}",
        "{} benoemt nieuwe directeur in {place}",
        "{} komt volgende week met kwartaalcijfers",
        "Vijf vragen aan de topvrouw van {}",
    ),
    "fr": (
        "{} tiendra son assemblée générale à {place}",
        "{} nomme une nouvelle directrice à {place}",
        "{} publiera ses résultats la semaine prochaine",
        "Cinq questions au patron de {}",
    ),
}

# Negative, but not worth an interruption.
DIPS = {
    "en": ("{} shares slip 0.{n}% in quiet trading", "{} stock edges lower at the open"),
    "nl": ("Aandeel {} sluit 0,{n} procent lager", "{} licht lager op rustige beursdag"),
    "fr": ("L’action {} cède 0,{n} % à la clôture", "{} en léger repli à l’ouverture de la Bourse"),
}

# Each story has one wording for each outlet, in the outlets' order.
STORIES = (
    (
        "{} fined 480 million euros for money laundering and fraud",
        "{} krijgt boete van 480 miljoen euro voor witwassen en fraude",
        "{} condamné à une amende de 480 millions d’euros pour blanchiment et fraude",
        "Regulator hits {} with 480 million euro fine over money laundering",
        "Boete van 480 miljoen euro voor {} in witwaszaak",
        "Blanchiment : amende de 480 millions d’euros pour {}",
    ),
    (
        "Hackers steal data of 12 million {} customers in cyberattack",
        "Hackers stelen data van 12 miljoen klanten bij cyberaanval op {}",
        "Cyberattaque chez {} : des hackers volent les données de 12 millions de clients",
        "{} confirms cyberattack exposed data of 12 million customers",
        "Groot datalek bij {} na cyberaanval: 12 miljoen klanten getroffen",
        "{} victime d’une cyberattaque, 12 millions de clients touchés",
    ),
    (
        "{} to cut 3,400 jobs in restructuring after heavy loss",
        "{} schrapt 3.400 banen bij reorganisatie na zwaar verlies",
        "{} va supprimer 3 400 emplois dans une restructuration après une lourde perte",
        "Restructuring at {} will cost 3,400 jobs",
        "Reorganisatie bij {} kost 3.400 banen",
        "Restructuration chez {} : 3 400 emplois supprimés",
    ),
    (
        "{} issues profit warning as sales plunge 35%",
        "{} geeft winstwaarschuwing, omzet keldert 35 procent",
        "{} lance un avertissement sur résultats, les ventes chutent de 35 %",
        "Profit warning at {} after a 35% plunge in sales",
        "Winstwaarschuwing bij {} na omzetdaling van 35 procent",
        "Avertissement sur résultats chez {} après une chute de 35 % des ventes",
    ),
    (
        "{} nears bankruptcy after default on 900 million euro debt",
        "{} op rand van faillissement door schuld van 900 miljoen euro",
        "{} au bord de la faillite, en défaut sur une dette de 900 millions d’euros",
        "Bankruptcy looms for {} after 900 million euro debt default",
        "Faillissement dreigt voor {} om schuld van 900 miljoen euro",
        "Menace de faillite sur {} et sa dette de 900 millions d’euros",
    ),
)

# For each language: the company reviewed, then openings and endings by number of stars.
REVIEWS = {
    "en": (
        "Brightwold",
        {
            1: ("Terrible service, my order never arrived.", "Broken after two days, a waste of money."),
            3: ("It is fine, nothing special.", "Decent quality, but delivery was slow."),
            5: ("Excellent quality and fast delivery.", "Friendly staff and a great choice."),
        },
        {1: ("Never again.", "Avoid."), 3: ("Average.", "It will do."), 5: ("Recommended!", "I love it.")},
    ),
    "nl": (
        "Aerovesk",
        {
            1: (
                "Vlucht geannuleerd en niemand hielp ons.",
                "Koffer kwijt en een onbeschofte klantenservice.",
            ),
            3: ("De vlucht was redelijk, de stoelen wat krap.", "Niet slecht, maar ook niet bijzonder."),
            5: ("Heerlijke vlucht en vriendelijk personeel.", "Keurig op tijd en een uitstekende service."),
        },
        {1: ("Nooit meer.", "Waardeloos."), 3: ("Gemiddeld.", "Kan beter."), 5: ("Een aanrader!", "Top.")},
    ),
    "fr": (
        "Maison Orvelle",
        {
            1: ("Colis abîmé et service client injoignable.", "Très déçue, la qualité est lamentable."),
            3: ("Correct, sans plus.", "Joli produit, mais un peu cher."),
            5: ("Produit magnifique et livraison rapide.", "Accueil parfait et excellents conseils."),
        },
        {1: ("À fuir.", "Plus jamais."), 3: ("Moyen.", "Passable."), 5: ("Je recommande !", "Bravo.")},
    ),
}
