package diag

// Code is the stable name of a kind of finding. The manual's page on Trouves
// lists them all.
type Code string

// The codes of mistakes.
const (
	DependencyCycle      Code = "DEPENDENCY_CYCLE"
	DuplicateColumn      Code = "DUPLICATE_COLUMN"
	DuplicateTrouve      Code = "DUPLICATE_TROUVE"
	InvalidField         Code = "INVALID_FIELD"
	InvalidMacro         Code = "INVALID_MACRO"
	InvalidName          Code = "INVALID_NAME"
	InvalidRoutingConfig Code = "INVALID_ROUTING_CONFIG"
	InvalidRunConfig     Code = "INVALID_RUN_CONFIG"
	InvalidSelector      Code = "INVALID_SELECTOR"
	InvalidSQL           Code = "INVALID_SQL"
	InvalidTest          Code = "INVALID_TEST"
	LimitExceeded        Code = "LIMIT_EXCEEDED"
	MultipleStatements   Code = "MULTIPLE_STATEMENTS"
	PandasSelected       Code = "PANDAS_SELECTED"
	RoutingOntoSource    Code = "ROUTING_ONTO_SOURCE"
	UndefinedVar         Code = "UNDEFINED_VAR"
	UnknownColumn        Code = "UNKNOWN_COLUMN"
	UnknownTrouve        Code = "UNKNOWN_TROUVE"
	UnmatchedSelector    Code = "UNMATCHED_SELECTOR"
)

// The codes of warnings.
const (
	EmptyPlan          Code = "EMPTY_PLAN"
	ForeignWatermark   Code = "FOREIGN_WATERMARK"
	MacroInString      Code = "MACRO_IN_STRING"
	NearMiss           Code = "NEAR_MISS"
	RebuildReadsItself Code = "REBUILD_READS_ITSELF"
	RoutingCollision   Code = "ROUTING_COLLISION"
	RoutingOntoInput   Code = "ROUTING_ONTO_INPUT"
	ShortNameInView    Code = "SHORT_NAME_IN_VIEW"
	UnfilteredAppend   Code = "UNFILTERED_APPEND"
	UnusedMacro        Code = "UNUSED_MACRO"
)
