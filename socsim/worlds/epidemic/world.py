"""The rules of the `epidemic` world: a day of deciding, meeting, falling ill and recovering."""

import math
from functools import cached_property

import numpy as np

from socsim.analysis.plots import Panel
from socsim.engine.expressions import Expression
from socsim.engine.finding import ids_with
from socsim.engine.grouping import count_true, look_up, tally
from socsim.engine.labelled import Labelled
from socsim.engine.measures import Count, Mean, Sum, Tally
from socsim.engine.running_counts import RunningCounts
from socsim.engine.state import Column, Scalar
from socsim.engine.world import World
from socsim.errors import InputError
from socsim.worlds.epidemic import decisions, exposure, news, transmission
from socsim.worlds.epidemic.params import EpidemicParams

NOBODY = np.empty(0, np.int64)
NEVER = -1


class Epidemic(World):
    """An infection spreads at home, work, school and about town, while people decide whether to isolate and work."""

    Params = EpidemicParams
    step_length = "day"
    default_by = ("life_stage", "income")
    figure = (
        Panel("People infected", ("exposed", "infectious")),
        Panel("Reported cases a day", ("reported_cases",)),
        Panel("Admissions and deaths a day", ("admissions", "new_deaths")),
        Panel("Infections so far", ("cumulative_infections",)),
        Panel("Isolating", ("isolating",), percent=True),
        Panel("Unemployment", ("unemployment_rate",), percent=True),
    )

    stage = Column(["susceptible", "exposed", "infectious", "recovered", "dead"], protected=True)
    infections = Column(np.uint16, protected=True)
    in_hospital = Column(bool, protected=True)
    quarantined = Column(bool)
    vaccinated = Column(bool)
    isolating = Column(bool)
    at_work = Column(bool)
    unemployed = Column(bool)
    in_labour_force = Column(bool, protected=True)
    resistance = Column(np.uint32, recorded=False)
    stage_ends = Column(np.int32, NEVER, recorded=False)
    reported_on = Column(np.int32, NEVER, recorded=False)
    quarantine_ends = Column(np.int32, NEVER, recorded=False)
    testing_ends = Scalar(NEVER)
    """The last step in which a result or the end of a quarantine is due. After it, nobody need be looked at."""

    isolate = decisions.ISOLATE
    work = decisions.WORK

    _hazard_under: tuple[object, float] = (None, 0.0)

    def start(self) -> None:
        """Workers have their usual chance of a job, and a random few people are infectious."""
        if not self.networks:
            raise InputError("an epidemic needs contacts. Add `network: {kind: random, degree: 10}`.", ("world",))
        if "work" in self.networks and self.params.labour_force == "false":
            problem = "only workers meet in the layer `work`. Say who they are with params.labour_force."
            raise InputError(problem, ("network", "layers", "work"))
        self._regions()
        self.in_labour_force = Expression(self.params.labour_force, ("params", "labour_force")).mask(self.people)
        self._update_jobs(willing=self.in_labour_force)
        self.resistance = self._fresh_resistance(None)
        share = self.params.initially_infectious
        first_cases = self.luck("first cases").sample(max(round(share * self.size), 1) if share else 0)
        self.infections[first_cases], self.resistance[first_cases] = 1, 0
        self._enter("infectious", first_cases, self.params.infectious_days)
        self.tell(first_cases, *news.FALLING_ILL)
        self._hazard()  # An r0 out of reach is refused before the run.
        self.measure(reported_cases=Count(NOBODY), admissions=Count(NOBODY), new_deaths=Count(NOBODY), rt=math.nan)

    def step(self) -> None:
        """On days of decision, people choose whether to isolate and to work, and jobs are lost or regained.

        Then, on every day, some are vaccinated, the infectious expose their contacts, illnesses take their course,
        new infections begin, and test results arrive and send people into quarantine.
        """
        if not len(who := self.individuals):
            return self._pass_day()
        before, was_living = news.conditions(self, who), self.stage[who] != "dead"
        self._pass_day()
        living = self.stage[who] != "dead"
        for person in who[was_living & ~living]:
            self.event("departure", person, reason="died")
        for concerned, text, importance in news.changes(before, news.conditions(self, who)):
            self.tell(who[concerned & living], text, importance)

    def observe(self) -> None:
        self.measure(
            Tally(self.stage),
            cumulative_infections=Sum(self.infections),
            in_hospital=Count(self.in_hospital),
            isolating=Mean(self.isolating, among=self.stage != "dead"),
            unemployment_rate=Mean(self.unemployed, among=self.in_labour_force),
        )

    def _pass_day(self) -> None:
        if self.params.decide_every and (self.now - 1) % self.params.decide_every == 0:
            self._decide()
        self._vaccinate()
        sources = self.stage == "infectious"
        if count_true(self.in_hospital):
            sources &= ~self.in_hospital
        infected, spreading = self._spread(sources), count_true(sources)
        self._progress(ids_with(self.stage_ends, self.now))
        self._infect(infected)
        self._infect(self._imported())
        self._report_cases()
        self.measure(rt=len(infected) / spreading * self.params.infectious_days if spreading else math.nan)

    # What people decide

    def _decide(self) -> None:
        known = {
            "cases": self._case_news(),
            "elapsed": self.params.fatigue * self.now / 7 + self.params.fatigue_weeks,
            "order": self.params.order,
            "stimulus": self.params.stimulus,
            "message": self.personal("message"),
        }
        self.isolating = self.decide(self.isolate, among=self.stage != "dead", **known)
        willing = self.decide(self.work, among=self.in_labour_force, **known)
        self._update_jobs(willing)
        self.measure(willing_to_work=Mean(willing, among=self.in_labour_force))

    def _case_news(self) -> np.ndarray:
        """For each person, the last week's reported cases for each 100,000 people of their region."""
        regions = self._regions()
        lately = (self.reported_on >= max(self.now - 7, 0)) & (self.reported_on < self.now)
        cases = np.bincount(regions.codes[lately], minlength=len(regions.labels))
        residents = tally(regions.codes, len(regions.labels))[0]
        return look_up((100_000 * cases / np.maximum(residents, 1)).astype(np.float32), regions.codes)

    def _regions(self) -> Labelled:
        if self.params.region is None:
            return Labelled(np.zeros(self.size, np.uint8), ["all"])
        return self.people.categories(self.params.region, ("params", "region"))

    def _update_jobs(self, willing: np.ndarray) -> None:
        """Each worker's job is as safe as their own luck, so the same people lose theirs first under any policy."""
        params, workers = self.params, np.flatnonzero(self.in_labour_force)
        risk = params.absence_job_loss * ~willing[workers]
        risk += params.base_unemployment.of(self.people, workers)
        risk += params.jobs_closed * params.closure_risk.of(self.people, workers)
        self.unemployed[workers] = self.luck("job", workers).chance(risk)
        self.at_work = willing & ~self.unemployed

    def _vaccinate(self) -> None:
        if self.params.vaccination:
            self.vaccinated |= self.draw("vaccine").chance(self.params.vaccination.of(self.people)) & (
                self.stage != "dead"
            )

    # How it spreads

    def _spread(self, sources: np.ndarray) -> np.ndarray:
        """Expose the sources' contacts, and return those whose resistance has run out."""
        params = self.params
        season = 1 + params.seasonality * math.cos(2 * math.pi * (self.now - params.season_peak) / 365.25)
        hazard = self._hazard() * season * params.transmissibility
        doses = {layer: transmission.doses(layer, hazard, params) for layer in self.networks}
        if self._contacts_are_alike() and self._everyone_is_alike():
            (dose,) = doses.values()
            return exposure.expose_alike(self._meetings.of(sources), dose[0, transmission.SUSCEPTIBLE], self.resistance)
        routine = transmission.routines(
            self.isolating, self.at_work, self.quarantined, self.vaccinated, self.stage.codes
        )
        layers, ids = self.networks.items(), ids_with(sources.view(np.uint8), 1)
        return np.concatenate(
            [exposure.expose(ids, each, routine, doses[layer], self.resistance) for layer, each in layers]
        )

    @cached_property
    def _meetings(self) -> RunningCounts:
        return RunningCounts(self.network)

    def _contacts_are_alike(self) -> bool:
        return len(self.networks) == 1 and self.network.weights is None and not self.network.directed

    def _everyone_is_alike(self) -> bool:
        return not any(map(count_true, (self.isolating, self.at_work, self.quarantined, self.vaccinated)))

    def _hazard(self) -> float:
        if self._hazard_under[0] is not self.params:
            self._hazard_under = self.params, transmission.daily_hazard(self.params, self.networks)
        return self._hazard_under[1]

    def _imported(self) -> np.ndarray:
        if not self.params.imported:
            return NOBODY
        exposed = np.flatnonzero(self.draw("imported").chance(self.params.imported / 1e6))
        return exposed[self.stage[exposed] == "susceptible"]

    def _fresh_resistance(self, who: np.ndarray | None) -> np.ndarray:
        threshold = self.luck("resistance", who, self.infections if who is None else self.infections[who]).exponential()
        return transmission.resistance_from(threshold, self.params.susceptibility.of(self.people, who))

    # The course of an infection. Luck is keyed by the person and by which infection of theirs it is.

    def _infect(self, who: np.ndarray) -> None:
        self.infections[who] += 1
        self.resistance[who] = 0
        if self.params.latent_days == 0:
            self._turn_infectious(who)
        else:
            self._enter("exposed", who, self.params.latent_days)

    def _progress(self, due: np.ndarray) -> None:
        stage = self.stage[due]
        incubated, ill, waned = due[stage == "exposed"], due[stage == "infectious"], due[stage == "recovered"]
        self._turn_infectious(incubated)
        self._resolve(ill)
        if len(waned):
            self.stage[waned] = "susceptible"
            self.resistance[waned] = self._fresh_resistance(waned)

    def _turn_infectious(self, who: np.ndarray) -> None:
        self._enter("infectious", who, self.params.infectious_days)
        if self.params.detection:
            tested = who[self.luck("test", who, self.infections[who]).chance(self.params.detection)]
            self.reported_on[tested] = self.now + self.params.test_days
            self.testing_ends = int(self.reported_on[tested].max(initial=self.testing_ends))

    def _resolve(self, who: np.ndarray) -> None:
        """The severely ill go to hospital, and the rest recover. A stay ends in death or recovery."""
        admitted, dying = self._outcomes(who)
        self.in_hospital[who] = admitted
        self._set_end("hospital", who[admitted], self.params.hospital_days)
        self._enter("recovered", who[~admitted & ~dying], self.params.immunity_days)
        self._die(who[dying])
        self.measure(admissions=Count(who[admitted]), new_deaths=Count(who[dying]))

    def _outcomes(self, who: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Who is admitted, and who dies. One draw settles both, so nobody dies who would not have been admitted."""
        params = self.params
        if not params.fatality and not params.hospitalisation:
            return np.zeros(len(who), bool), np.zeros(len(who), bool)
        mildness = self.luck("severity", who, self.infections[who]).uniform()
        spared = 1 - params.vaccine_against_severity * self.vaccinated[who]
        fatal = mildness < spared * params.fatality.of(self.people, who)
        severe = fatal | (mildness < spared * params.hospitalisation.of(self.people, who))
        return severe & ~self.in_hospital[who], fatal & self.in_hospital[who]

    def _die(self, who: np.ndarray) -> None:
        self.stage[who] = "dead"
        for column in (self.isolating, self.quarantined, self.at_work, self.unemployed, self.in_labour_force):
            column[who] = False

    def _enter(self, stage: str, who: np.ndarray, mean_days: float | None) -> None:
        self.stage[who] = stage
        if mean_days is not None:
            self._set_end(stage, who, mean_days)

    def _set_end(self, period: str, who: np.ndarray, mean_days: float) -> None:
        if len(who):
            self.stage_ends[who] = self.now + self.luck(period, who, self.infections[who]).geometric(mean_days)

    # Testing and quarantine

    def _report_cases(self) -> None:
        params = self.params
        if self.now > self.testing_ends:
            self.measure(reported_cases=Count(NOBODY))
            return
        self.quarantined[ids_with(self.quarantine_ends, self.now)] = False
        reported = ids_with(self.reported_on, self.now)
        self.measure(reported_cases=Count(reported))
        agrees = self.luck("quarantine", reported, self.infections[reported]).chance(params.quarantine_share)
        who = reported[agrees & (self.stage[reported] != "dead")]
        patience = self.luck("patience", who, self.infections[who]).geometric(
            1 / max(params.quarantine_breaking, 1e-12)
        )
        self.quarantined[who] = True
        self.quarantine_ends[who] = self.now + np.minimum(patience, params.quarantine_days)
        self.testing_ends = int(self.quarantine_ends[who].max(initial=self.testing_ends))
